"""Manifests and pin files, read as lists of what they declare. No package manager is ever asked."""

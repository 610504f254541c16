"""Keeps secrets out of what is stored and shown. The entry point is `secrets`."""

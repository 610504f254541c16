"""Reads lines of source code in any language: what is a comment, what is a definition, and what replaced a word."""

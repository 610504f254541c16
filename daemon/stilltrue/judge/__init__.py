"""Traces what memories name, gathers the evidence, and decides by one table."""

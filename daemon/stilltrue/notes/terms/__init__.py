"""Finds the terms in a memory's text, with their tone. It looks at text alone, so its result is cached."""

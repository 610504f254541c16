"""Turns a memory's text into mentions with their tone. It looks at text alone, so its result is cached."""

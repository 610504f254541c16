"""One module for each agent: its memory locations, loading rules, hook format and installation."""

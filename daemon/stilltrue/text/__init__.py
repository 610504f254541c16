"""Tools for text, which know nothing of the product."""

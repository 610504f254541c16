"""Tools for paths, files, time and storage, which know nothing of the product."""

"""Finds what memories name (`extract`), and judges it (`kinds`) against a view of the workspace (`repository`)."""

"""The only doorway to git. `layout` reads a few files in `.git`; everything else runs through `process`."""

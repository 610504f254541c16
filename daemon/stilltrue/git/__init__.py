"""The only code that runs git. `layout` reads a few files in `.git`; everything else runs through `process`."""

"""Where memory files are, and how each format is read into memories."""

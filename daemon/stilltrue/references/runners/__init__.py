"""Task runners: the table of them, how each takes its arguments, and parsers for the files that define tasks."""

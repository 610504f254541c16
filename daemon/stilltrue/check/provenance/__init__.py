"""Where a memory comes from: its identity across edits, its source commit and the date of each reference."""

"""Public repositories at pinned commits, on which every change to the verdicts is measured."""

"""The only code that writes users' files, and the edits that it applies."""

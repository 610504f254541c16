"""The only writer of users' files, and the edits that are asked of it."""

"""The files that define tasks, read as text. No runner is ever asked."""

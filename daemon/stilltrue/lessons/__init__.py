"""Finds lessons in a session, and records them in the logs and the user's memory."""

"""What each agent loads in a folder, and what was meant to load and does not."""

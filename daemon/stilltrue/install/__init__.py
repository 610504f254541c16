"""What `setup` puts on the machine, and how each piece comes off again."""

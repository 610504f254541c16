"""What a check stores so that the next one is cheap, and how it is found to be out of date."""

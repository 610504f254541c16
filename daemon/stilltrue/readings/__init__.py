"""What an agent said of a memory after reading the code, and whether the evidence that it cited still holds."""

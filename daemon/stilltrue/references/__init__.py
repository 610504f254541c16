"""Finding what a memory names (`extract`), and judging each kind of reference against a snapshot and history."""

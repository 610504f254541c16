"""English and Chinese without a model: words, likeness, negation and secrets."""

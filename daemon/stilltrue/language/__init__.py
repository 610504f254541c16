"""English and Chinese without a model: words, likeness and negation."""

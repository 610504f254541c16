"""A tree's paths, words and facts, and what history did to them. `view.RepositoryView` is the way in."""

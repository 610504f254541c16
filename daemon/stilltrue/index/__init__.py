"""Indexes a tree's paths, words and facts, and their history. The entry point is `view.RepositoryView`."""

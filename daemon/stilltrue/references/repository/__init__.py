"""The only view of a workspace that a kind of reference gets. `view.RepositoryView` is the way in."""

"""Reviews, promotion, the archive and reports."""

"""A run on disk: its manifest, its tallies, and, if asked, a row for each game."""

"""A saved run: a folder with a manifest, a checkpoint of the tallies and, if asked, a row for each game."""

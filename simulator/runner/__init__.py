"""Cells to chunks to threads to tallies, for any game."""

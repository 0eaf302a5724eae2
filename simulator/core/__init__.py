"""What games are built from: bit sets, random streams, tallies, and the contracts of a game and a policy."""

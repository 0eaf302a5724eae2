"""The chance of winning from a position, by a small network learned in self-play.

A position switches on about a hundred features, each a row of one table. Their sum is its `Vector`, and
`worth` turns that into the log-odds of a win. A move changes few features, so it is priced by taking
their rows out of the sum and putting the new ones in. No feature names a tile or a place on the map, so
one network serves every layout.
"""

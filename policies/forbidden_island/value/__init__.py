"""The value network, which estimates the chance of winning from a position. It is learned in self-play.

It works like the NNUE of a chess engine. A position has about a hundred active *features*, and each feature
owns one row of a weight matrix. The sum of those rows is the position's *accumulator*, which holds one number
for each hidden unit. The output layer turns an accumulator into the *logit* (log-odds) of a win.

A move changes few features, so it is evaluated by subtracting their rows and adding the new ones. No feature
names a tile or a square of the layout, so one network serves every layout.

`features` lays out the rows, and the four `*_features` modules find those that are active. Policies call
`evaluate`, and `optimizer` fits the weights.
"""

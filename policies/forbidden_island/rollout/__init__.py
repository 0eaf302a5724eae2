"""The `rollout` policy.

Before each draw it gathers a few different ways to play on to that draw, and plays the rest of the game
out from each, many times, with greedy and cards of its own shuffling. It keeps the way that won most.
It leans on no network, so it is the check on `master` under rules far from those that the network met.
"""

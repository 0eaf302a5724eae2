"""The `master` policy, which searches for the option with the best chance of winning.

`balanced` proposes its best few `plans`. `search` tries each many times, with fresh guesses at the hidden
cards: it lets `balanced` play every seat for some turns, and then has a `network` estimate the chance of
winning from the `features` of the position reached.
"""

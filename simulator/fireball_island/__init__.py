"""The rules of Fireball Island, as docs/fireball-island.md gives them.

`board` and `settings` check what a designer writes, and `rules` turns it into numbers. `engine` plays a game:
`setup`, then one `turn` after another, each of which uses `movegen`, `effects` and `chance`.
`tally` counts the results, and `cell` hands all of this to the runner.
"""

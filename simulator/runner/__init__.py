"""Play many games of any game, and count them.

A `Job` (scheduler.py) is one cell to be played, and a `Target` (targets.py) says how many games it gets. A
`Backend` (backends/) plays the jobs chunk by chunk, and tells a `Watcher` (progress.py) how far it is.
storage/ saves a run as it goes.
"""

"""Turn a run's tallies, or a study's results, into tables, findings, charts and pages.

Each game's folder has the same modules: `summary` (the rows that `simulate` prints), `tables` (the data
behind its charts), `charts`, `findings` (the sentences that open its report), `replay` (one game as text)
and `sheet` (its rules in a player's words). Nothing here imports numba.
"""

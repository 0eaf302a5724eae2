"""Turn a run's tallies, or a study's results, into tables, findings, charts and pages.

Each game's folder has the same modules: `summary` (the rows that `simulate` prints), `tables` (the data
behind its charts), `charts`, `findings` (the sentences that open its report) and `replay` (one game as text).
Nothing here imports numba.
"""

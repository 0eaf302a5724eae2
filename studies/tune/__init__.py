"""`tune`: search for small changes to the rules that hit a target.

`study` turns the arguments into a `request.Request`, with the goals that `goals` reads from the target. One
of three searches answers it: `stages` for one rule set, `table` for one in each cell, or `roles` for
balanced roles. `verdict` confirms the solutions on fresh deals, and `other_players` shows the best under
weaker and stronger players.

`candidates` defines the rule sets to search among, and `shapes` adds new islands to them. `search` chooses
which to play, with predictions from `surrogate`.
"""

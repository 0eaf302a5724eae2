"""The `planner` policy, which plans each whole turn with the value network.

A *task* is a use of an action other than moving: a shoring, a gift, a capture or a navigation. `evaluate` has
the network find the *gain* of each task, which is how much it adds to the logit of a win, and the value of
ending the turn on each tile. `search` then finds the route on which these add up to most. A route may have
one *air move*: a flight, or a lift. `planning` compares the air moves, and the moves that fit no route.

Any task but a shoring changes the gains of the others, so planner then plans again. `reactions` chooses
discards, swims and special cards with the same network, and `one_ply` the targets of a designer's own cards.
"""

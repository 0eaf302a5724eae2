"""The `master` policy.

It starts from planner's plan, tries the other moves at each step of the best plans so far, lets planner
finish each, and has the network value the ends. The best few are then played on for some turns, many
times, with cards of its own shuffling, and it keeps the one that comes out best.
"""

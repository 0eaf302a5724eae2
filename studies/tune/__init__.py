"""`tune`: search for small changes to the rules that hit a target.

`goals` reads the target, `candidates` defines the rule sets to search among, `search` chooses which of them
to play, with predictions from `surrogate`, `stages` runs the searches, and `study` confirms the solutions.
"""

"""The play that all the trained policies share.

A policy only says what it wants, by filling in its `goals` at the start of each turn, with the help of
`outlook`. `aiming` values marbles and `evaluate` values routes by those goals, and `answers` takes the best
option of each question.

Values are fixed-point: one victory point is UNIT, and a factor of UNIT changes nothing.
"""

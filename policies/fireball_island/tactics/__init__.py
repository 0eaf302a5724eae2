"""The play that all the trained policies share.

A policy only says what it wants, by filling in its `goals` at the start of each turn. `evaluate` values
routes and marbles by those goals, and `answers` takes the best option of each question.
"""

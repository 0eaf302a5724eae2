"""`calibrate`: fit a policy's skill to a log of real plays.

`playtest_log` reads the log, `skill_fit` does the statistics, and `study` simulates and joins them.
"""

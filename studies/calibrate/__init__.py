"""`calibrate`: fit a policy's skill to logs of real plays.

`log_files` opens each log with the reader of its format, in `sheets` or `exports`, which yields `entries`.
`plays` decides which of them count, finding their levels and roles with `free_text`. `skill_fit` does the
statistics, and `study` simulates and joins them.
"""

"""One module for each command: flags in, one API call, print.

A command's parameters have the names of the API's arguments, so `locals()` hands them on. Its docstring is
its `--help`. Nothing slow is imported until a command runs, so that `--help` answers at once.
"""

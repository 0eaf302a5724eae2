"""Plug-ins: policies that users write as Python functions.

`forbidden_island` and `fireball_island` are the public helpers for writing them. plugin.py loads one.
"""

"""Tallies as tables and text."""

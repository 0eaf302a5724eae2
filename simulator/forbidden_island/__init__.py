"""Forbidden Island: settings, state, moves, chance and notation."""

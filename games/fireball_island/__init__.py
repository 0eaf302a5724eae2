"""Fireball Island as the API sees it."""

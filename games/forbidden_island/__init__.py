"""Forbidden Island as the API sees it."""

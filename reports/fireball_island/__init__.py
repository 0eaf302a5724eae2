"""Fireball Island's summary, tables, charts, findings and replays, and the drawing of its boards."""

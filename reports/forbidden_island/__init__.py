"""Forbidden Island's summary, tables, charts, findings and replays."""

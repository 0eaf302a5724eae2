"""Forbidden Island's summary, tables, charts, findings, replays and advice."""

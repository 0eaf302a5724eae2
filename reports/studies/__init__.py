"""Studies in words, tables and charts. Each takes what `Study` holds: meta, rows, tables and findings."""

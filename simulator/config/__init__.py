"""Settings, rules files, and reading and writing users' files."""

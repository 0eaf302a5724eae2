"""Names in, DataFrames out: everything that the command line does."""

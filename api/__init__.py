"""The public functions and their results: everything that the command line does, apart from the studies."""

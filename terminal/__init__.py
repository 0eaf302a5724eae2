"""The parts of the command line: options, progress and printing."""

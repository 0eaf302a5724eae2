"""`python -m islandsim`."""

from islandsim.cli import main

main()

"""Run the tests, installing what they need first if need be. Arguments go to pytest."""

import os

from environment import ROOT, run_module

os.chdir(ROOT)
run_module("pytest", extras="[dev]")

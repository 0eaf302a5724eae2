"""Run `islandsim` from the checkout, installing it first if need be."""

from environment import run_module

run_module("islandsim")

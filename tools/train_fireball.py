"""Retrain the shipped Fireball Island policies, each with the same hyperparameters.

In a round, each in turn is tuned against every table of the others as they then stand, under both presets and
with two to five players. Afterwards retrain master's network, with tools/train_fireball_network.py.
Run it with the Python of an editable install: python tools/train_fireball.py
"""

import subprocess
import sys
from pathlib import Path

WEIGHTS = Path(__file__).resolve().parent.parent / "policies" / "fireball_island" / "weights"
STRATEGIES = ("balanced", "photographer", "collector", "raider", "heart-hunter")
STEP_BY_ROUND = (0.5, 0.3)
OPTIONS = (
    "--generations 45 --population 16 --games 36 --rules default,published --players 2,3,4,5 --overwrite"
)

for number, step in enumerate(STEP_BY_ROUND, 1):
    for name in STRATEGIES:
        print(f"Round {number}: {name}", flush=True)
        options = f"--policy {name} --step {step} --seed {number} {OPTIONS}".split()
        command = [sys.executable, "-P", "-m", "islandsim", "train", "fireball-island", *options]
        subprocess.run([*command, "--out", str(WEIGHTS / f"{name}.toml")], check=True)

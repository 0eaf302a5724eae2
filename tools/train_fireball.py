"""Retrain the shipped Fireball Island policies, each with the same hyperparameters.

In a round every policy is tuned against the others as they stood when the round began.
Run it with the Python of an editable install: python tools/train_fireball.py
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

WEIGHTS = Path(__file__).resolve().parent.parent / "policies" / "fireball_island" / "weights"
STEP_BY_ROUND = (0.5, 0.3)
HYPERPARAMETERS = "--generations 50 --population 20 --games 48 --rules default,published"

for number, step in enumerate(STEP_BY_ROUND, 1):
    with tempfile.TemporaryDirectory() as folder:
        for file in sorted(WEIGHTS.glob("*.toml")):
            print(f"Round {number}: {file.stem}", flush=True)
            options = f"--policy {file.stem} --step {step} --seed {number} {HYPERPARAMETERS}".split()
            command = [sys.executable, "-P", "-m", "islandsim", "train", "fireball-island", *options]
            subprocess.run([*command, "--out", str(Path(folder, file.name))], check=True)
        for trained in Path(folder).iterdir():
            shutil.copyfile(trained, WEIGHTS / trained.name)

"""Set up `.venv` in the checkout, with nothing but Python's standard library, and run a program in it."""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def _install(extras: str) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("islandsim needs Python 3.11 or newer. Run this command with one.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit(
            "islandsim needs numba, which has no build for Intel Macs. "
            "On Apple silicon, use an arm64 Python; otherwise use Linux or Windows."
        )
    print(f"Installing islandsim into {FOLDER}. This takes a minute, once.", file=sys.stderr)
    try:
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    except (subprocess.CalledProcessError, SystemExit, OSError) as error:
        sys.exit(f"Could not create {FOLDER} ({error}). On Debian or Ubuntu, install python3-venv.")
    command = [
        str(PYTHON),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--editable",
        f"{ROOT}{extras}",
    ]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit("The installation failed; pip gives the reason above.")


def run_module(module: str, extras: str = "") -> NoReturn:
    """Install if pyproject.toml is new to the environment, then hand this process's arguments to `module`."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()
    stamp = FOLDER / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not stamp.exists() or not PYTHON.exists():
        _install(extras)
        stamp.touch()
    # -P keeps the current folder, which may have its own `reports` or `cli`, off the import path.
    command = [str(PYTHON), "-P", "-m", module, *sys.argv[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too, and answers it
    sys.exit(subprocess.run(command, check=False).returncode)

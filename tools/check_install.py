"""Use the islandsim that is installed for this Python as a new user would, far from the checkout.

It needs every kind of data file, and runs in a folder with modules of the same names as the package's own.
It also pins the play of the policies that it compiles, as users get them: the tests pin every policy with
bounds checks on, and this has them off. With --all it pins every policy too, which takes some minutes more.
"""

import json
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

COMMAND = Path(sysconfig.get_path("scripts"), "islandsim")
USES = {  # each with a text that it must print
    "--version": "islandsim ",
    "policies": "master",
    "policies new --out mine.py": "mine.py",
    "policies new fireball-island --out runner.py": "runner.py",
    "rules show fireball-island": "score",
    "simulate --games 100 --players 2 --difficulty normal --out run": "greedy",
    "report run": "report.html",
    "sweep --vary hand_limit=4..5 --games 24 --save study": "hand_limit",
    "report study": "report.html",
    "simulate fireball-island --lineup balanced,random --set board=ridge --games 24": "balanced",
}
SIGNATURES = Path(__file__).parent.parent / "tests" / "signatures.json"
COMPILED = {"forbidden-island": ["greedy"], "fireball-island": ["balanced", "random"]}  # by USES
SCRIPT = "import islandsim; print(islandsim.simulate(games=5).rows['games'].sum())"


def check(folder: Path, command: list[str], expected: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode or expected not in done.stdout:
        sys.exit(f"{' '.join(command)} did not print {expected!r}:\n{done.stdout}{done.stderr}")
    return done.stdout


def check_signatures(folder: Path) -> None:
    for game, pinned in json.loads(SIGNATURES.read_text("utf-8")).items():
        names = list(pinned) if "--all" in sys.argv else COMPILED[game]
        flags = ["--policy", ",".join(names), "--seconds", "0", "--format", "json"]
        printed = check(folder, [str(COMMAND), "bench", game, *flags], game)
        found = {row["policy"]: row["signature"] for row in json.loads(printed)["rows"]}
        if found != {name: pinned[name] for name in names}:
            sys.exit(f"The installed {game} plays differently from {SIGNATURES}: {found}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "reports").mkdir()
        for module in ("reports/__init__.py", "policies.py", "cli.py", "simulator.py", "api.py"):
            (folder / module).write_text("raise SystemExit('The wrong module was imported.')")
        for words, expected in USES.items():
            check(folder, [str(COMMAND), *words.split()], expected)
        check(folder, [sys.executable, "-c", SCRIPT], "60")
        check_signatures(folder)
    print("The installation works.")

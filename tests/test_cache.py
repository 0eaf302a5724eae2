"""The kernel cache is used, and never serves code whose source has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A position whose outcome is decided in turn.py, and an entry point from another file that calls it.
SCRIPT = """
from islandsim.simulator.forbidden_island import stepping, state, settings, pieces
from islandsim.simulator.forbidden_island.rules import build_rules
rules, game = build_rules(settings.Settings()), state.State.blank()
game.outcome, game.captured = pieces.PLAYING, pieces.ALL_TREASURES
stepping.resume(rules, game)
print(pieces.OUTCOMES[game.outcome], len(stepping.resume.compiled().stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    shutil.copytree(ROOT / "simulator", tmp_path / "islandsim" / "simulator")
    (tmp_path / "islandsim" / "__init__.py").touch()
    return tmp_path / "islandsim"


def run(package, cache):
    environment = os.environ | {"ISLANDSIM_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=package.parent, env=environment, text=True
    ).split()


@pytest.mark.slow
def test_an_edit_to_a_callee_is_compiled_anew(package, tmp_path):
    assert run(package, tmp_path / "cache") == ["landing", "0"]
    assert run(package, tmp_path / "cache") == ["landing", "1"]
    callee = package / "simulator" / "forbidden_island" / "turn.py"
    callee.write_text(callee.read_text().replace("p.LOST_LANDING", "p.LOST_DROWNED"))
    assert run(package, tmp_path / "cache") == ["drowned", "0"]


def test_without_a_writable_cache_nothing_is_cached_beside_the_source(package, tmp_path):
    (tmp_path / "file").touch()
    assert run(package, tmp_path / "file" / "cache") == ["landing", "0"]
    assert not list(package.rglob("*.nbi"))


def test_a_damaged_entry_is_compiled_anew(package, tmp_path):
    run(package, tmp_path / "cache")
    for pattern, damage in (("*.nbi", b""), ("*.nbc", b"garbage")):
        (entry,) = (tmp_path / "cache").rglob(pattern)
        entry.write_bytes(damage)
        assert run(package, tmp_path / "cache") == ["landing", "0"]
    assert run(package, tmp_path / "cache") == ["landing", "1"]

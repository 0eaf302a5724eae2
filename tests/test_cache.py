"""The kernel cache is used, and never serves code whose source has changed."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from islandsim.simulator.compiler import cache, patches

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


@pytest.mark.slow
def test_without_a_writable_cache_nothing_is_cached_beside_the_source(package, tmp_path):
    (tmp_path / "file").touch()
    assert run(package, tmp_path / "file" / "cache") == ["landing", "0"]
    assert not list(package.rglob("*.nbi"))


@pytest.mark.slow
def test_a_damaged_entry_is_compiled_anew(package, tmp_path):
    run(package, tmp_path / "cache")
    for pattern, damage in (("*.nbi", b""), ("*.nbc", b"garbage")):
        (entry,) = (tmp_path / "cache").rglob(pattern)
        entry.write_bytes(damage)
        assert run(package, tmp_path / "cache") == ["landing", "0"]
    assert run(package, tmp_path / "cache") == ["landing", "1"]


@pytest.mark.slow
def test_zeros_in_the_machine_code_are_noticed(package, tmp_path):
    run(package, tmp_path / "cache")
    (entry,) = (tmp_path / "cache").rglob("*.nbc")
    content = bytearray(entry.read_bytes())
    start = 512  # which is inside the object file, where unpickling sees nothing wrong
    content[start : start + 4096] = bytes(4096)
    entry.write_bytes(content)
    assert run(package, tmp_path / "cache") == ["landing", "0"]
    assert run(package, tmp_path / "cache") == ["landing", "1"]


def test_an_entry_is_served_only_for_its_own_key(tmp_path):
    from numba.core.caching import IndexDataCacheFile

    entries = patches._CheckedEntries(IndexDataCacheFile(tmp_path, "kernel", source_stamp=0))
    entries.save("one GPU", "its code")
    entries.save("another GPU", "other code")
    shutil.copy(tmp_path / "kernel.2.nbc", tmp_path / "kernel.1.nbc")
    assert (entries.load("one GPU"), entries.load("another GPU")) == (None, "other code")


def test_each_kind_of_processor_has_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path))
    folders = [cache.cache_folder(), cache.cache_folder()]
    for owner, name, value in [
        (cache.llvm, "get_host_cpu_name", lambda: "another"),
        (cache, "get_host_cpu_features", lambda: "+sse2"),
        (cache.numba.config, "CPU_NAME", "generic"),
    ]:
        monkeypatch.setattr(owner, name, value)
        folders.append(cache.cache_folder())
    assert len(set(folders)) == 4


def test_only_our_own_folders_that_have_long_lain_unused_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path))
    long_ago, lately = (time.time() - days * 24 * 3600 for days in (61, 59))

    def folder(name, file="kernel.nbi", marked=long_ago, read=long_ago):
        path = tmp_path / name / "core" / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (read, long_ago))
        os.utime(tmp_path / name, (marked, marked))
        return tmp_path / name

    kept = {
        folder(cache.cache_folder().name),
        folder("a" * 20, marked=lately),
        folder("b" * 20, read=lately),  # by the first release, which leaves no mark
        folder("c" * 20, file="thesis.txt"),
        folder("my-own-numba-cache"),
        tmp_path / ("d" * 20),
    }
    (tmp_path / ("d" * 20)).symlink_to("my-own-numba-cache")
    folder("e" * 20)
    cache._prune.cache_clear()
    cache.cache_folder()
    assert set(tmp_path.iterdir()) == kept
    assert all(any(path.iterdir()) for path in kept)

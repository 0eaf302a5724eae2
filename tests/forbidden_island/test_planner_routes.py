"""Planner's search for a route, on made-up gains, and what it does with a capture or a helicopter."""

import pytest
from forbidden_scenes import PLACES, TILE, Scene, play_actions

from islandsim.policies.forbidden_island.planner import search
from islandsim.policies.forbidden_island.planner.memory import NO_AIR_MOVE, Memory
from islandsim.simulator.core.bits import bit
from islandsim.simulator.forbidden_island import events as e


def best_route(scene, gains, end_values):
    """The moves of the best route. `gains` are for shoring up a place while standing on it."""
    rules, state, memory = scene.match.rules, scene.match.state, Memory.blank()
    search.find_reach(rules, state, memory, NO_AIR_MOVE)
    tasks = memory.candidates
    for place, gain in gains.items():
        tile = PLACES.index(place)
        tasks.gain[tasks.count], tasks.tiles[tasks.count] = gain, bit(tile)
        tasks.move[tasks.count] = e.on_tile(e.SHORE, tile)
        tasks.count += 1
    for place, value in end_values.items():
        memory.routes.end_value[:, PLACES.index(place)] = value
    search.plan_turn(rules, state, memory)
    return list(map(scene.match.notation.text, memory.plan.moves[: memory.plan.length].tolist()))


def test_a_task_is_done_before_walking_on():
    # With two actions the best route from a1 does its task and stays. That must not hide the one that leaves.
    moves = best_route(Scene("messenger a1"), {"a1": 500}, {"c2": 300})
    assert moves == [f"shore {TILE['a1']}", f"move {TILE['b1']}", f"move {TILE['c2']}"]


def test_a_walk_is_not_taken_for_less_than_a_task():
    moves = best_route(Scene("messenger a1"), {"a1": 500, "a2": 400}, {"c2": 300})
    assert moves == [f"shore {TILE['a1']}", f"move {TILE['a2']}", f"shore {TILE['a2']}"]


@pytest.mark.parametrize("name", ["planner", "master"])
def test_a_capture_is_not_dropped_for_a_tile_in_danger(name):
    scene = Scene("messenger f1 fire fire fire fire", "diver a1", flooded="f2 e1 e2", flood_top=["f2 e1 e2"])
    assert {"capture fire", f"shore {TILE['f2']}"} <= set(play_actions(scene, name))


# Master, which looks further, may fly the distant diver to its partner.
@pytest.mark.parametrize(
    ("name", "allowed_lifts"), [("planner", set()), ("master", {f"lift messenger diver {TILE['e1']}"})]
)
def test_the_only_helicopter_in_hand_is_not_spent_on_one_step(name, allowed_lifts):
    scene = Scene("messenger e1 helicopter", "diver a1", flooded="f2", flood_top=["f2 b2"])
    moves = play_actions(scene, name)
    assert f"shore {TILE['f2']}" in moves
    assert {move for move in moves if move.startswith("lift")} <= allowed_lifts

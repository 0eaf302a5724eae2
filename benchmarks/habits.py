"""Count how often a Fireball Island policy does certain things, at a table with three `balanced`.

Usage: python benchmarks/habits.py POLICY [RULES] [GAMES]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

from islandsim.games.grid import Grid
from islandsim.games.spec import get_game
from islandsim.policies.fireball_island.tactics.outlook import lead
from islandsim.simulator.core.bits import has
from islandsim.simulator.core.cell import stream_key
from islandsim.simulator.core.intervals import wilson
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island.state import in_last_turns, stocked_slabs
from islandsim.simulator.fireball_island.stepping import GameStepper, start_of

KEY = stream_key("habits", 101)


def observe(game: GameStepper, event: int) -> Iterator[tuple[str, bool]]:
    """Yield each habit that the active player has a chance to show at this event, and whether it does."""
    rules, view = game.rules, game.view
    if view.awaits == e.CARD and not in_last_turns(view):
        cataclysms = int(rules.cards_with[p.CATACLYSM])
        if (int(view.question.hand) & cataclysms).bit_count() == 1:
            standing = "ahead" if lead(rules, view, 0, 0) > 0 else "not ahead"
            yield f"plays the cataclysm that it holds, when {standing}", bool(has(cataclysms, event))
    elif view.awaits == e.USE_EXTRA_MOVE:
        yield "uses an extra-move souvenir that it holds", event != e.DECLINE
    elif view.awaits == e.DRAW_CARD and not in_last_turns(view):
        space = view.space[view.active]
        yield "ends an early turn on the helipad", space == rules.helipad
        yield "ends an early turn on a slab with tokens", bool(rules.slab_at[space] & stocked_slabs(view))
    is_first_aboard = view.awaits == e.DRAW_CARD and view.aboard == 1 == view.boarded[view.active]
    has_called = view.last_turns_cause == p.HELIPAD_CALL and view.turns_left[view.active] == rules.last_turns
    if is_first_aboard and (has_called or not in_last_turns(view)):
        yield "is behind after a boarding that begins the end", lead(rules, view, 0, 0) < 0


def main(policy: str, rules: str = "published", games: str = "480") -> None:
    spec = get_game(p.GAME)
    (cell,) = spec.cells(
        spec.rule_set(rules, None).settings, Grid("normal", lineup=[policy, *["balanced"] * 3])
    )
    seen = defaultdict(list)
    for number in range(int(games)):
        game, (row, log) = start_of(cell, KEY, number), cell.play_logged(KEY, number)
        seat = row["entrant"].tolist().index(0)
        for event in log.tolist():
            if game.view.seat == seat:
                for habit, is_shown in observe(game, event):
                    seen[habit].append(is_shown)
            game.step(event)
        seen["boards"].append(row["boarded"][seat] > 0)
        seen["boards first"].append(row["boarded"][seat] == 1)
        seen["ends with the Heart"].append(game.view.heart_holder == seat)
    for habit, shown in sorted(seen.items()):
        low, high = wilson(sum(shown) / len(shown), len(shown))
        print(f"{habit:50} {sum(shown) / len(shown):6.1%} of {len(shown):5,} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))

"""One game, stepped from Python by the compiled rules."""

from functools import lru_cache
from typing import Self

import numpy as np

from islandsim.simulator.errors import InputError
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island import stepping
from islandsim.simulator.forbidden_island.cell import Cell
from islandsim.simulator.forbidden_island.menu import Menu
from islandsim.simulator.forbidden_island.notation import Notation
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.refusals import why_impossible
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.snapshot import load_state, save_position, tile_names
from islandsim.simulator.forbidden_island.state import Rules, State, build_rules


@lru_cache(maxsize=32)
def _rules_for(settings_json: str) -> Rules:
    return build_rules(Settings.model_validate_json(settings_json))


class Match:
    def __init__(self, settings: Settings, rules: Rules, state: State) -> None:
        self.settings, self.rules, self.state = settings, rules, state
        roles = [p.ROLES[role] for role in state.role[: state.players]]
        self.notation = Notation(tile_names(rules, state), roles)

    @classmethod
    def resumed(cls, settings: Settings, position: Position) -> Self:
        position.check(settings)
        # Set-up is over, so the number of initial floods need not suit the position's own layout.
        settings = settings.model_copy(
            update={"layout": position.layout or settings.layout, "initial_floods": 0}
        )
        rules = _rules_for(settings.model_dump_json())
        state = load_state(settings, rules, position)
        stepping.resume(rules, state)
        return cls(settings, rules, state)

    def position(self) -> Position:
        return save_position(self.settings.layout, self.rules, self.state)

    def legal_events(self) -> list[int]:
        menu = Menu.blank()
        moves = np.zeros(stepping.list_moves(self.rules, self.state, menu, np.zeros(0, np.int64)), np.int64)
        stepping.list_moves(self.rules, self.state, menu, moves)
        return moves.tolist()

    def legal_moves(self) -> list[str]:
        return sorted(map(self.notation.text, self.legal_events()))

    def play(self, text: str) -> None:
        """Apply a move or a draw, or refuse it with the reason."""
        event = self.notation.event(text)
        if not stepping.step(self.rules, self.state, event):
            raise InputError(
                why_impossible(self.rules, self.state, self.notation, event, self.legal_events())
            )


def prepare_stepping() -> None:
    for entry in (stepping.resume, stepping.step, stepping.list_moves):
        entry.compiled()


def record_of(cell: Cell, key: int, game_number: int) -> GameRecord:
    """The record of one game of a simulation."""
    bench = cell.workbench(key)
    if cell.start is None:
        stepping.open_game(cell.rules, bench.start, bench.table, bench.chance, game_number)
    opening = Match(cell.settings, cell.rules, bench.start)
    events = [opening.notation.text(event) for event in cell.logged(key, game_number)[1].tolist()]
    return GameRecord(rules=cell.settings.model_dump(), start=opening.position(), events=events)

"""Open Forbidden Island positions, propose plans for them, and play game records through."""

from dataclasses import replace

from islandsim.games.positions import Candidates, Plan, PositionSpec, at_event, check_goes_on
from islandsim.games.replay import Replay
from islandsim.policies.forbidden_island import CATALOGUE
from islandsim.policies.forbidden_island.master.policy import best_plans
from islandsim.policies.forbidden_island.plans import MAX_PLANS
from islandsim.reports.forbidden_island.replay import format_game
from islandsim.simulator.core.policy import Policy
from islandsim.simulator.forbidden_island import stepping
from islandsim.simulator.forbidden_island.cell import cell_from_position
from islandsim.simulator.forbidden_island.position import GameRecord, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.stepping import GameStepper
from islandsim.simulator.runner.progress import Watcher, run_compiling


def open_position(settings: Settings, position: Position, watcher: Watcher) -> GameStepper:
    """The game at a position, which must not be over."""
    position.checked(settings)
    run_compiling(stepping.resume.compiled, watcher)
    game = GameStepper.from_position(settings, position)
    check_goes_on(game.position().outcome)
    return game


def _candidates(
    settings: Settings, position: Position, policy: Policy, count: int, watcher: Watcher
) -> Candidates:
    """`master`'s best ways to play on to the next draw."""
    game = open_position(settings, position, watcher)
    found = run_compiling(
        lambda: best_plans(CATALOGUE.find("master"), game.rules, game.state, count), watcher
    )
    plans = [
        Plan(
            "; ".join(map(game.notation.text, moves)) or "pass",
            replace(cell_from_position(game.settings, game.rules, end, (policy,)), draws_first=True),
        )
        for moves, end in found
    ]
    return Candidates(plans, policy.label)


def replay_record(settings: Settings, record: GameRecord) -> Replay:
    """Check every event of a record, and tell the game."""
    game = GameStepper.from_position(settings, record.start)
    start = game.position()
    turns = []  # each with its events, and the position that they led to
    events = []
    for number, event in enumerate(record.events, 1):
        turn = game.state.turn_number
        with at_event(number, event):
            game.play(event)
        events.append(event)
        if game.state.turn_number != turn or number == len(record.events):
            turns.append((events, game.position()))
            events = []
    end = game.position()
    ending = {"outcome": end.outcome, "position": end.model_dump()}
    return Replay(format_game(start, turns), ending, record.model_dump())


POSITIONS = PositionSpec(
    read_position=Position.read,
    read_record=GameRecord.read,
    prepare=stepping.prepare_stepping,
    legal_moves=lambda settings, position: GameStepper.from_position(settings, position).legal_moves(),
    replay_record=replay_record,
    candidates=_candidates,
    most_plans=MAX_PLANS,
    advice_policy="planner",
    advice_games=100_000,
)

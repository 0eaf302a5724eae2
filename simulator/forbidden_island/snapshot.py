"""Turn a position into the kernel's state, and back."""

from collections.abc import Iterable

from islandsim.simulator.bits import members, set_of
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.cards import add_to_discard, change_hand
from islandsim.simulator.forbidden_island.opening import find_key_tiles
from islandsim.simulator.forbidden_island.position import Player, Position
from islandsim.simulator.forbidden_island.settings import Settings
from islandsim.simulator.forbidden_island.state import Rules, State
from islandsim.simulator.records import Ints


def _load_island(rules: Rules, state: State, position: Position) -> None:
    def tiles(names: Iterable[str]) -> int:
        return set_of(map(position.tiles.index, names))

    state.tile_named[: rules.tile_count] = [position.tiles.index(n) for n in p.TILES[: rules.tile_count]]
    find_key_tiles(state)
    state.land = rules.island & ~tiles(position.sunk)
    state.flooded = tiles(position.flooded)
    state.flood_discard = tiles(position.flood_discard)
    stacked = [tiles(group) for group in reversed(position.flood_top)]
    groups = [group for group in (state.land & ~state.flood_discard & ~sum(stacked), *stacked) if group]
    state.flood_groups = len(groups)
    state.flood_deck[: len(groups)] = groups


def _load_players(rules: Rules, state: State, position: Position) -> None:
    state.players = len(position.players)
    for seat, player in enumerate(position.players):
        state.role[seat] = p.ROLES.index(player.role)
        state.ability[seat] = rules.ability[state.role[seat]]
        state.pawn[seat] = position.tiles.index(player.at)
        state.swimmers |= (player.at in position.sunk) << seat
        for card in player.hand:
            change_hand(rules, state, seat, p.CARDS.index(card), 1)
    for card in position.treasure_discard:
        add_to_discard(state, p.CARDS.index(card), 1)
    state.deck[:] = rules.deck - state.held - state.discard
    state.deck_size = state.deck.sum()


def _load_turn(settings: Settings, state: State, position: Position) -> None:
    state.active = [player.role for player in position.players].index(position.turn)
    state.turn_number = position.turn_number
    state.phase = p.PHASES.index(position.phase)
    actions = settings.actions_per_turn if position.actions_left is None else position.actions_left
    state.actions_left = actions if state.phase == p.ACTIONS else 0
    state.draws_left = position.full_draws(settings) if position.draws_left is None else position.draws_left
    state.flights_used = max(position.flights_used or 0, position.pilot_flew)


def load_state(settings: Settings, rules: Rules, position: Position) -> State:
    """The state of a checked position. It has yet to be settled."""
    state = State.blank()
    _load_island(rules, state, position)
    _load_players(rules, state, position)
    _load_turn(settings, state, position)
    state.water_level = position.water_level
    state.captured = set_of(map(p.TREASURES.index, position.captured))
    state.outcome = p.OUTCOMES.index(position.outcome) if position.outcome else p.PLAYING
    return state


def tile_names(rules: Rules, state: State) -> list[str]:
    """The tiles' names in reading order."""
    return [p.TILES[name] for name in state.tile_named[: rules.tile_count].argsort()]


def _card_names(counts: Ints) -> list[str]:
    return sorted(name for name, count in zip(p.CARDS, counts, strict=True) for _ in range(count))


def save_position(layout: str, rules: Rules, state: State) -> Position:
    names = tile_names(rules, state)

    def named(tiles: int) -> list[str]:
        return sorted(names[tile] for tile in members(tiles))

    players = [
        Player(role=p.ROLES[state.role[seat]], at=names[state.pawn[seat]], hand=_card_names(state.hand[seat]))
        for seat in range(state.players)
    ]
    return Position(
        layout=layout,
        tiles=names,
        flooded=named(state.flooded),
        sunk=named(rules.island & ~state.land),
        water_level=int(state.water_level),
        captured=sorted(p.TREASURES[treasure] for treasure in members(state.captured)),
        players=players,
        turn=players[state.active].role,
        turn_number=int(state.turn_number),
        phase=p.PHASES[state.phase],
        actions_left=int(state.actions_left),
        draws_left=int(state.draws_left),
        pilot_flew=bool(state.flights_used),
        flights_used=int(state.flights_used),
        flood_discard=named(state.flood_discard),
        flood_top=[named(group) for group in state.flood_deck[1 : state.flood_groups][::-1]],
        treasure_discard=_card_names(state.discard),
        outcome=None if state.outcome == p.PLAYING else p.OUTCOMES[state.outcome],
    )

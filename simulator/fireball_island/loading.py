"""Make the State and the Hands of a Position, and refuse one that cannot occur under the rules.

Kernels check nothing, so whatever they rely on is checked here, or in `loading_turn` for a turn in progress.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from islandsim.simulator.config.files import error_context
from islandsim.simulator.config.names import repeated
from islandsim.simulator.core.bits import bit, bit_if, first, first_n, members, set_of, size
from islandsim.simulator.errors import InputError, arg
from islandsim.simulator.fireball_island import events as e
from islandsim.simulator.fireball_island import pieces as p
from islandsim.simulator.fireball_island import state as s
from islandsim.simulator.fireball_island.chance import cards_in_hand
from islandsim.simulator.fireball_island.loading_turn import at_most, check_souvenir_question, load_turn
from islandsim.simulator.fireball_island.notation import Notation, number_of
from islandsim.simulator.fireball_island.position import Pawn, Position, card_in_play
from islandsim.simulator.fireball_island.rules import Rules
from islandsim.simulator.fireball_island.setup import lay_out
from islandsim.simulator.fireball_island.state import Hands, State


def _pawn_key(state: State, pawn: int) -> str:
    """Where a Position has a pawn, for messages."""
    return f"players[{s.seat_of(state, pawn) + 1}]" + (".second_pawn" if pawn >= state.players else "")


def _place_pawn(notation: Notation, rules: Rules, state: State, number: int, pawn: Pawn) -> None:
    place = number_of("space", pawn.at, notation.places)
    posture = p.FALLS.index(pawn.fallen) if pawn.fallen else p.STANDING
    other = place if pawn.across is None else number_of("space", pawn.across, notation.places)
    if pawn.boarded and place != p.HELICOPTER:
        raise InputError(f"It has boarded, but is at {pawn.at}. Leave `at` out.")
    if pawn.fallen and place == p.HELICOPTER:
        raise InputError("It cannot fall in the helicopter. Say with `at` where it lies.")
    if posture == p.IN_RIVER and not rules.river_end_count[place]:
        raise InputError(f"No river runs beside {pawn.at}. Give the space from which it fell in.")
    is_neighbour = other in rules.neighbour[place, : rules.degree[place]]
    if pawn.across is not None and not (posture == p.ACROSS and is_neighbour):
        raise InputError(f'`across` needs fallen = "across", and a space next to {pawn.at}.')
    if posture not in (p.STANDING, p.IN_PLACE, p.ACROSS):
        place = p.OFF_THE_PATH
    if state.occupant[place] != p.NOBODY:
        raise InputError(f"Another pawn is on {pawn.at}. Move one of them.")
    s.place_pawn(state, number, place)
    state.posture[number] = posture
    state.fell_to[number] = other if pawn.fallen else 0


def _count_in_order(key: str, places: Iterable[int]) -> int:
    """How many pawns have a place in an order, which must run from 1. The others have 0."""
    given = sorted(filter(None, places))
    if given != list(range(1, len(given) + 1)):
        raise InputError(f"The pawns have {key} = {given}. Number them from 1, with no gap or repeat.")
    return len(given)


def _load_pawns(notation: Notation, rules: Rules, state: State, position: Position) -> None:
    if any(bool(player.second_pawn) != (state.pawns_each > 1) for player in position.players):
        cure = "Give each a second_pawn" if state.pawns_each > 1 else "Remove second_pawn"
        raise InputError(
            f"These rules give {state.players} players {state.pawns} pawns. {cure}, or check {arg('rules')}."
        )
    for number, pawn in enumerate(position.pawns):
        with error_context(_pawn_key(state, number)):
            _place_pawn(notation, rules, state, number, pawn)
        state.boarded[number] = pawn.boarded
        state.arrived[number] = pawn.arrived or pawn.boarded
    state.aboard = _count_in_order("boarded", state.boarded.tolist())
    state.arrivals = _count_in_order("arrived", state.arrived.tolist())


def _load_treasures(state: State, position: Position) -> None:
    """Give the pawns what they carry."""
    held = [name for pawn in position.pawns for name in pawn.treasures if name not in p.COLOURS]
    if twice := repeated(held + ["heart"] * position.heart_in_maw):
        raise InputError(f"The {twice} is in two places. Keep one.")
    state.heart_holder = p.MAW if position.heart_in_maw else p.NOBODY
    for number, pawn in enumerate(position.pawns):
        state.tokens[number] = [pawn.treasures.count(colour) for colour in p.COLOURS]
        state.heart_holder = number if "heart" in pawn.treasures else state.heart_holder
        state.penny_holder = number if "penny" in pawn.treasures else state.penny_holder


def _load_slabs(notation: Notation, rules: Rules, state: State, position: Position) -> None:
    """Put tokens on the slabs, and those that are nowhere else in the Maw."""
    spaces = [notation.places[space] for space in rules.slab_space[: rules.slab_count]]
    for name, colours in position.slabs.items():
        with error_context("slabs"):
            slab = number_of("treasure space", name, spaces)
        state.slab_tokens[slab] += [colours.count(colour) for colour in p.COLOURS]
        at_most(f"The number of tokens at {name}", state.slab_tokens[slab].sum(), rules.slab_size[slab])
    for colour, name in enumerate(p.COLOURS):
        state.slabs_with[colour] = set_of(state.slab_tokens[:, colour].nonzero()[0])
        seen = state.slab_tokens[:, colour].sum() + state.tokens[:, colour].sum()
        at_most(f"The number of {name} tokens", seen, rules.tokens_per_colour)
        state.tokens[p.MAW, colour] = rules.tokens_per_colour - seen


def _load_snapshots(notation: Notation, rules: Rules, state: State, position: Position) -> None:
    spaces = rules.viewpoint_space[: rules.viewpoint_count]
    taken: Counter[str] = Counter()
    for name in position.snapshots_taken:
        with error_context("snapshots_taken"):
            viewpoint = number_of("snapshot space", name, [notation.places[space] for space in spaces])
        if not state.viewpoint_cards[viewpoint]:
            raise InputError(f"snapshots_taken has {name} more often than it has snapshots. Remove one.")
        state.viewpoint_cards[viewpoint] -= 1
        taken[p.COLOURS[rules.snapshot_colour[spaces[viewpoint]]]] += 1
    state.open_viewpoints = set_of(state.viewpoint_cards.nonzero()[0])
    for colour, name in enumerate(p.COLOURS):
        counts = [player.snapshots.count(name) for player in position.players]
        for seat, count in enumerate(counts):
            at_most(f"players[{seat + 1}]: The number of {name} snapshots", count, state.pawns_each)
            state.snapshots[seat] |= set_of(colour + copy * p.COLOUR_COUNT for copy in range(count))
        if sum(counts) != taken[name]:
            raise InputError(
                f"The players hold {sum(counts)} {name} snapshots, but snapshots_taken has {taken[name]}. "
                "List there the space from which each was taken."
            )


def _load_volcano(notation: Notation, rules: Rules, state: State, position: Position) -> None:
    """Turn Vul-Kar and the trees, and place the fireballs."""
    with error_context("trees"):
        facings = {number_of("tree", name, notation.trees): one for name, one in position.trees.items()}
    if position.vul_kar is not None:
        facings[p.VUL_KAR] = position.vul_kar
    for fork, facing in facings.items():
        with error_context("vul_kar" if fork == p.VUL_KAR else f"trees.{notation.trees[fork]}"):
            state.facing[fork] = number_of("facing", facing, notation.facings[fork])
    fireballs = rules.scar_fireballs + rules.tracker_fireballs
    state.scar = rules.scar_fireballs if position.scar is None else position.scar
    if not rules.scar_fireballs <= state.scar <= fireballs:
        raise InputError(f"scar is {state.scar}. Make it from {rules.scar_fireballs} to {fireballs}.")
    state.tracker = fireballs - state.scar
    state.cataclysms = len(position.tracker) if position.cataclysms is None else position.cataclysms
    at_most("The number of cataclysms on the tracker", state.cataclysms, rules.cataclysms_per_fireball - 1)
    at_most("The number of cards on the tracker", len(position.tracker), state.cataclysms)


def _visible_endings(state: State) -> int:
    """The set of ENDINGS whose event a state shows to have happened."""
    return (
        bit_if(s.every_snapshot(state) in state.snapshots, p.THREE_SNAPSHOTS)
        | bit_if(state.tracker == 0, p.LAST_FIREBALL)
        | bit_if(state.aboard, p.FIRST_BOARDING)
    )


def _load_endings(rules: Rules, state: State, position: Position) -> None:
    state.ending = p.ENDINGS.index(position.outcome) if position.outcome else p.PLAYING
    state.last_turns_cause = p.ENDINGS.index(position.last_turns) if position.last_turns else p.PLAYING
    if position.last_turns and rules.consequence[state.last_turns_cause] < p.LAST_TURNS:
        raise InputError(
            f"last_turns is {position.last_turns}, which does not begin them. Check it, and {arg('rules')}."
        )
    listed = position.triggered
    state.triggered = _visible_endings(state) if listed is None else set_of(map(p.ENDINGS.index, listed))
    state.triggered |= bit_if(s.in_last_turns(state), state.last_turns_cause)
    for ending in members(0 if position.outcome else state.triggered):
        name, consequence = p.ENDINGS[ending], rules.consequence[ending]
        if consequence == p.ENDS_GAME or (consequence >= p.LAST_TURNS and not position.last_turns):
            key = "outcome" if consequence == p.ENDS_GAME else "last_turns"
            raise InputError(
                f'The ending {name} has been triggered, so add {key} = "{name}", or check {arg("rules")}. '
                "If it takes effect after this turn, list only the earlier ones in `triggered`."
            )


def _load_turn_order(rules: Rules, state: State, position: Position) -> None:
    at_most("turn", position.turn, state.pawns)
    at_most("turn_number", position.turn_number, rules.max_turns)
    state.active = position.turn - 1
    state.seat = s.seat_of(state, state.active)
    state.turn_number = position.turn_number
    for number, pawn in enumerate(position.pawns):
        key = f"{_pawn_key(state, number)}.turns_left"
        if pawn.turns_left is not None and not position.last_turns:
            raise InputError(f"{key} is for the last turns. Remove it, or say in last_turns what began them.")
        at_most(key, pawn.turns_left or 0, rules.last_turns + rules.equal_turns)
        if position.last_turns:
            usual = max(rules.last_turns - (1 if number == state.active else 0), 0)
            state.turns_left[number] = usual if pawn.turns_left is None else pawn.turns_left


class _Deck:
    """Gives a copy of its own to each card that a position names."""

    def __init__(self, kind: str, names: Sequence[str], taken: int = 0) -> None:
        self._kind, self._names = kind, names
        self.left = first_n(len(names)) & ~taken

    def take(self, key: str, texts: list[str]) -> int:
        """The set of the cards that are listed under a key."""
        before = self.left
        for text in texts:
            with error_context(key):
                name = self._names[number_of(self._kind, text, self._names)]
            copies = set_of(card for card, other in enumerate(self._names) if other == name)
            if not copies & self.left:
                raise InputError(
                    f"{key}: The position has more copies of {name!r} than the game's {size(copies)}. "
                    f"Remove one, or check {arg('rules')}."
                )
            self.left &= ~bit(first(copies & self.left))
        return before & ~self.left

    def check_left(self, needed: int, pile: str) -> None:
        """Refuse a position that leaves too few cards for its unknown hands and the draw that it awaits."""
        if size(self.left) < needed:
            raise InputError(
                f"{needed} more {self._kind}s are held or about to be drawn, but {size(self.left)} are left. "
                f"Take some out of {pile} or the hands."
            )


def _load_cards(notation: Notation, rules: Rules, state: State, hands: Hands, position: Position) -> None:
    in_play = int(card_in_play(rules, state))
    deck = _Deck("action card", notation.cards, in_play)
    state.action_discard = deck.take("discard", position.discard) | in_play
    state.tracker_cards = deck.take("tracker", position.tracker)
    if others := state.tracker_cards & ~rules.cards_with[p.CATACLYSM]:
        raise InputError(f"tracker: {notation.cards[first(others)]!r} has no cataclysm. Move it to discard.")
    needed = 1 if state.awaits == e.DRAW_CARD else 0
    for seat, player in enumerate(position.players):
        key, count = f"players[{seat + 1}]", cards_in_hand(rules, state, seat)
        at_most(f"{key}: The number of cards", len(player.cards), count)
        hands.cards[seat] = deck.take(f"{key}.cards", player.cards)
        needed += count - len(player.cards)
    deck.check_left(0 if state.awaits == e.GAME_OVER else needed, "discard")


def _load_souvenirs(notation: Notation, state: State, hands: Hands, position: Position) -> None:
    deck = _Deck("souvenir", notation.souvenirs)
    state.souvenir_discard = deck.take("souvenir_discard", position.souvenir_discard)
    for seat, player in enumerate(position.players):
        hands.souvenirs[seat] = deck.take(f"players[{seat + 1}].souvenirs", player.souvenirs)
        state.souvenir_count[seat] = len(player.souvenirs) + player.hidden_souvenirs
    hidden = sum(player.hidden_souvenirs for player in position.players)
    deck.check_left(hidden + (1 if state.awaits == e.DRAW_SOUVENIR else 0), "souvenir_discard")


def to_state(notation: Notation, rules: Rules, position: Position) -> tuple[State, Hands]:
    """A position as kernels hold it, with only the known cards in the hands. Raises InputError."""
    state, hands = State.blank(), Hands.blank()
    lay_out(rules, state, len(position.players))
    _load_pawns(notation, rules, state, position)
    _load_treasures(state, position)
    _load_slabs(notation, rules, state, position)
    _load_snapshots(notation, rules, state, position)
    _load_volcano(notation, rules, state, position)
    _load_endings(rules, state, position)
    _load_turn_order(rules, state, position)
    load_turn(notation, rules, state, position)
    _load_cards(notation, rules, state, hands, position)
    _load_souvenirs(notation, state, hands, position)
    check_souvenir_question(rules, state, hands)
    return state, hands

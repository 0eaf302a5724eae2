"""The value network's features of what the printed game lacks: other traits, own cards and other tables.

None is active in the printed game, so the callers test for that first. Each `add_*` function returns the
accumulator with some features added. `features` describes their axes.
"""

from islandsim.policies.forbidden_island.value import features as f
from islandsim.policies.forbidden_island.value.context import (
    LAST_FLOOD_CARD,
    Context,
    levels_left,
    progress_of,
    spare_treasures,
)
from islandsim.policies.forbidden_island.value.features import feature
from islandsim.policies.forbidden_island.value.network import Accumulator, Network, add
from islandsim.simulator.compiler.jit import kernel
from islandsim.simulator.core.bits import members, size
from islandsim.simulator.forbidden_island import pieces as p
from islandsim.simulator.forbidden_island.reach import traits_of
from islandsim.simulator.forbidden_island.rules import NO_LIMIT, Rules
from islandsim.simulator.forbidden_island.state import State


@kernel
def add_other_game(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context
) -> Accumulator:
    """Add the features of the whole of a game for one, five or six players, or for fewer treasures."""
    table = context.table
    progress = table, spare_treasures(rules, state), levels_left(rules, state), progress_of(rules, state)
    land = table, rules.flood_cards[state.water_level] - 2, size(state.land) >> 1
    acc = add(acc, net, feature(f.OTHER_PROGRESS, progress))
    acc = add(acc, net, feature(f.OTHER_LAND_LEFT, land))
    for seat in range(state.players):
        acc = add(acc, net, feature(f.OTHER_ROLE, (table, traits_of(rules, state, seat).ability)))
    return add(acc, net, feature(f.OTHER_STAGE, (table, context.stage)))


@kernel
def add_traits(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context, seat: int
) -> Accumulator:
    """Add the features of each trait in which a seat's role differs from the printed one most like it."""
    traits, progress = traits_of(rules, state, seat), progress_of(rules, state)
    for trait in members(traits.differing):
        difference = traits.difference[trait]
        acc = add(acc, net, feature(f.TRAIT, (trait, difference + 2, state.players - 1)))
        acc = add(
            acc, net, feature(f.TRAIT_BY_PROGRESS, (trait, difference > 0, progress, context.order[seat]))
        )
    if traits.flights_per_game != NO_LIMIT:
        acc = add(acc, net, feature(f.FLIGHTS_LEFT, (state.flights_left[seat], progress)))
    return acc


@kernel
def add_only_helicopter(acc: Accumulator, net: Network, rules: Rules, state: State) -> Accumulator:
    """Add the feature of where the game's one helicopter is, and of how soon it could come back."""
    place = state.deck[p.HELICOPTER] + 2 * state.discard[p.HELICOPTER]
    values = place, progress_of(rules, state), state.deck_size // 6, levels_left(rules, state)
    return add(acc, net, feature(f.ONLY_HELICOPTER, values))


@kernel
def add_own_cards(
    acc: Accumulator, net: Network, rules: Rules, state: State, context: Context
) -> Accumulator:
    """Add the features of each kind of the designer's own cards, and of each such card that is held."""
    water = levels_left(rules, state), rules.flood_cards[state.water_level] - 2
    land = (rules.tile_count - size(state.land)) // 3, context.stage >= LAST_FLOOD_CARD
    for card in range(p.FIRST_OWN_CARD, rules.card_kinds):
        effect = rules.effect[card]
        acc = add(acc, net, feature(f.OWN_CARDS_IN_DECK, (effect, state.deck[card], state.discard[card])))
        for held_before in range(state.held[card] if effect != p.BLANK else 0):
            held = effect, rules.effect_size[card] - 1, progress_of(rules, state), held_before
            acc = add(acc, net, feature(f.OWN_CARD, held))
            acc = add(acc, net, feature(f.OWN_CARD_BY_WATER, (effect, water[0], water[1])))
            acc = add(acc, net, feature(f.OWN_CARD_BY_LAND, (effect, land[0], land[1])))
    return acc

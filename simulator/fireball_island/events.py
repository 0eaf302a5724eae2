"""What a game can await: a question to a player, or a roll of chance.

An *event* is the answer or the outcome. It is one integer, whose meaning depends on what was awaited, as the
comments below say.
"""

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.fireball_island import pieces as p

(
    # Questions. Those marked with a * may also be answered with DECLINE.
    STAND,  # a space to stand up on
    CARD,  # an action card
    ROUTE,  # the node of the tree of routes at which the move ends
    PICK_CAVE,  # the space of a cave with the number rolled
    TAKE_TOKEN,  # * a colour
    TAKE_SNAPSHOT,  # * YES
    TAKE_HEART,  # * YES: from its space, or from the pawn that is being jumped
    TAKE_FROM_MAW,  # one of TREASURES
    AIM_EMBER,  # * the `fork_option` of an ember and a lane
    TURN_PIECE,  # * the `fork_option` of Vul-Kar or a tree, and a new facing
    DO_ACTION,  # * YES: launch the cataclysm, or draw the souvenir
    GIVE_UP,  # one of TREASURES
    # * A souvenir, with each of EFFECTS in their order.
    USE_EXTRA_MOVE,
    USE_CAVE_REROLL,
    USE_EXTRA_THEFT,
    USE_SHIELD,
    USE_TREE_TURNER,
    # Chance.
    DRAW_CARD,  # an action card
    DRAW_SOUVENIR,  # a souvenir
    CAVE_DIE,  # the number rolled, from 0
    FLY_OFF,  # YES or NO: whether the ember flies off the island
    LANE,  # the lane that the marble takes at a fork, or SEA
    HIT,  # YES or NO: whether the marble hits the pawn in its way
    FALL,  # one of FALLS
    LANDING,  # the index of a neighbour that the pawn lies across, or of the lane's space that it is swept to
    MARBLE_STOP,  # YES or NO: whether the marble stops after a hit
    GAME_OVER,
) = range(27)
DECLINE, NO, YES = -1, 0, 1


@inlined
def is_chance(awaits: int) -> bool:
    """Whether a game that is not over awaits a roll of chance, and not a player's move."""
    return awaits >= DRAW_CARD


@inlined
def is_souvenir_question(awaits: int) -> bool:
    """Whether a game awaits a player's choice of whether to use a souvenir."""
    return USE_EXTRA_MOVE <= awaits <= USE_TREE_TURNER


@inlined
def souvenir_effect(question: int) -> int:
    """The one of EFFECTS that a question on souvenirs is about."""
    return question - USE_EXTRA_MOVE


@inlined
def fork_option(fork: int, choice: int) -> int:
    """A fork and one of its lanes or facings, packed into one number."""
    return fork * p.OPTIONS_PER_FORK + choice

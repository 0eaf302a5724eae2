"""The names of the game's pieces, and the numbers by which the kernels know them.

A treasure, card, effect, outcome or phase is numbered by its index in the tuple of names. A treasure's card
has the treasure's number, and a designer's *own* cards follow the printed ones. A role's number is its index
in `Settings.role_names`. A shrine is one of the two tiles on which a treasure can be captured.

A tile has two numbers. Its *id* is its index in TILES, and never changes. The kernels use the other, which is
simply called a *tile*: the index, in reading order, of the square of the layout onto which it was shuffled.
`State.tile_of_id` leads from the id to that number.
"""

GAME = "forbidden-island"
ANY_TEAM = "any"  # the `roles` label of a cell that fixes no roles
MIN_PLAYERS, MAX_PLAYERS = 1, 6
PRINTED_PLAYERS = (2, 3, 4)
MAX_ROLES = 12
MIN_TILES, MAX_TILES = 14, 48
MAX_LEVELS = 30  # the most levels that a water meter may have
MAX_ACTIONS = 12  # the most actions that a turn may have

ROLES = ("diver", "engineer", "explorer", "messenger", "navigator", "pilot")  # the printed ones
DIVER, ENGINEER, EXPLORER, MESSENGER, NAVIGATOR, PILOT, NO_ABILITY = range(7)
SWIMS = ("adjacent", "nearest", "anywhere")  # where a role may go when its tile sinks
TO_ADJACENT, TO_NEAREST, TO_ANYWHERE = range(len(SWIMS))

TREASURES = ("earth", "ocean", "wind", "fire")
TREASURE_COUNT = len(TREASURES)
ALL_TREASURES = (1 << TREASURE_COUNT) - 1  # the bit set of all four
CARDS = (*TREASURES, "helicopter", "sandbags", "waters-rise")
HELICOPTER, SANDBAGS, WATERS_RISE = range(TREASURE_COUNT, len(CARDS))
FIRST_OWN_CARD = len(CARDS)
CARD_KINDS = 16  # the printed kinds, and room for a designer's own

# What a special card does. A WILD card is spent in a capture, and a BLANK one only takes up room.
EFFECTS = ("blank", "wild", "shore", "lift", "lower-water", "skip-floods", "extra-actions", "raise", "swap")
BLANK, WILD, SHORE_UP, LIFT_PAWNS, LOWER_WATER, SKIP_FLOODS, EXTRA_ACTIONS, RAISE_TILE, SWAP_PAWNS = range(9)

OUTCOMES = ("won", "water", "drowned", "treasure", "landing", "timeout")
WON, LOST_WATER, LOST_DROWNED, LOST_TREASURE, LOST_LANDING, LOST_TIMEOUT, PLAYING = range(7)

# The metrics that are recorded at the end of each turn, and for how many turns.
TURN_METRICS = ("water_level", "sunk", "treasures")
HISTORY_TURNS = 48

PHASES = ("actions", "treasure", "flood")
# What a state awaits: the next step of one of the phases, one of four interruptions, or nothing at the end.
ACTIONS, TREASURE_DRAW, FLOOD_DRAW, SWIMMING, RESCUE, DISCARDING, PEEKING, GAME_OVER = range(8)

# The starting tiles are in the order of ROLES, and the pairs of shrines in that of TREASURES.
STARTING_TILES = ("Iron Gate", "Bronze Gate", "Copper Gate", "Silver Gate", "Gold Gate", "Fool's Landing")
_SHRINES = (
    *("Temple of the Sun", "Temple of the Moon"),
    *("Tidal Palace", "Coral Palace"),
    *("Whispering Gardens", "Howling Gardens"),
    *("Cave of Embers", "Cave of Shadows"),
)
_PLAIN_TILES = (
    *("Breakers Bridge", "Cliffs of Abandon", "Crimson Forest", "Dunes of Deception", "Lost Lagoon"),
    *("Misty Marsh", "Observatory", "Phantom Rock", "Twilight Hollow", "Watchtower"),
)
_PRINTED_TILES = (*STARTING_TILES, *_SHRINES, *_PLAIN_TILES)
TILES = (*_PRINTED_TILES, *(f"Shoal {n + 1}" for n in range(MAX_TILES - len(_PRINTED_TILES))))
LANDING_ID = PILOT  # Fool's Landing is the pilot's starting tile
FIRST_SHRINE_ID = len(STARTING_TILES)
FIRST_PLAIN_ID = FIRST_SHRINE_ID + len(_SHRINES)
SHRINES_PER_TREASURE = 2

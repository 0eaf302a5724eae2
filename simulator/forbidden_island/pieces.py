"""The names of the game's pieces, and the numbers by which the kernel knows them."""

GAME = "forbidden-island"
MIN_PLAYERS, MAX_PLAYERS = 2, 4
MIN_TILES, MAX_TILES = 14, 48
MAX_LEVELS = 30
MAX_ACTIONS = 12

ROLES = ("diver", "engineer", "explorer", "messenger", "navigator", "pilot")
DIVER, ENGINEER, EXPLORER, MESSENGER, NAVIGATOR, PILOT, NO_ABILITY = range(7)
ROLE_COUNT = len(ROLES)
TEAM_SETS = 1 << ROLE_COUNT

TREASURES = ("earth", "ocean", "wind", "fire")
TREASURE_COUNT = len(TREASURES)
ALL_TREASURES = (1 << TREASURE_COUNT) - 1
CARDS = (*TREASURES, "helicopter", "sandbags", "waters-rise")
HELICOPTER, SANDBAGS, WATERS_RISE = range(TREASURE_COUNT, len(CARDS))
CARD_KINDS = len(CARDS)

OUTCOMES = ("won", "water", "drowned", "treasure", "landing", "timeout")
WON, LOST_WATER, LOST_DROWNED, LOST_TREASURE, LOST_LANDING, LOST_TIMEOUT, PLAYING = range(7)

# The figures followed turn by turn, and for how long.
TRACED = ("water_level", "sunk", "treasures")
TRACED_TURNS = 48

PHASES = ("actions", "treasure", "flood")
# What a state awaits: the next step of its phase, or one of the things that interrupt it.
ACTIONS, TREASURE_DRAW, FLOOD_DRAW, SWIMMING, RESCUE, DISCARDING, NOTHING = range(7)

# In the order of ROLES, then two for each of TREASURES.
_STARTING_TILES = ("Iron Gate", "Bronze Gate", "Copper Gate", "Silver Gate", "Gold Gate", "Fool's Landing")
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
_PRINTED_TILES = (*_STARTING_TILES, *_SHRINES, *_PLAIN_TILES)
TILES = (*_PRINTED_TILES, *(f"Shoal {n + 1}" for n in range(MAX_TILES - len(_PRINTED_TILES))))
LANDING_NAME = PILOT
FIRST_SHRINE_NAME = len(_STARTING_TILES)
SHRINES_PER_TREASURE = 2

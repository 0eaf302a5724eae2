"""The names of the game's parts, the numbers by which kernels know them, and their limits."""

GAME = "fireball-island"
MIN_PLAYERS, MAX_PLAYERS = 2, 4
NOBODY = NOTHING = -1
CERTAIN = 10_000  # odds and chances are whole numbers out of this

MAX_SPACES = 254
MAX_NEIGHBOURS = 6
# A pawn's place is a space of the board, or one of these two, which hold any number of pawns.
HELICOPTER = MAX_SPACES  # its one neighbour is the helipad
OFF_THE_PATH = MAX_SPACES + 1  # where a fallen pawn lies that blocks no space
PLACES = MAX_SPACES + 2

MAX_TOKEN_SPACES = MAX_CARDS = MAX_LANES = 62  # each is a member of a bit set
MAX_SLABS = 62
MAX_SLAB_SIZE = 50
MAX_CAVES = 24
MAX_DIE_SIDES = 12
MAX_RIVER_ENDS = 4
MAX_LANE_LENGTH = 32
MAX_TREES = MAX_EMBERS = 16
MAX_FACINGS = MAX_BRANCHES = 8
MAX_MOVE = 24  # steps of a card and a souvenir together
MAX_ROUTE_NODES = 8192
MAX_OTHER_OPTIONS = 256  # the most options that any question offers, apart from the choice of a route
MAX_SET = 12  # the most tokens of one colour that can have a score of their own
MAX_TURNS = 2000

# A lane is a run of spaces that a marble rolls over. A fork is any place where it takes one of several lanes.
# The forks are numbered in this order: Vul-Kar, the trees, the embers, and the ends of the lanes.
SEA = MAX_LANES  # in place of a lane: the marble's run is over
VUL_KAR = 0
FIRST_TREE = 1
FIRST_EMBER = FIRST_TREE + MAX_TREES
FIRST_LANE_END = FIRST_EMBER + MAX_EMBERS
FORKS = FIRST_LANE_END + MAX_LANES
OPTIONS_PER_FORK = SEA + 1  # divmod by this splits a `state.fork_option` into its fork and lane or facing

COLOURS = ("red", "yellow", "blue")
COLOUR_COUNT = len(COLOURS)
ALL_COLOURS = (1 << COLOUR_COUNT) - 1  # as a bit set

TERRAINS = ("path", "sheltered", "bridge", "ladder", "helipad", "cave")
PATH, SHELTERED, BRIDGE, LADDER, HELIPAD, CAVE = range(len(TERRAINS))

# A pawn's posture: one of the ways to fall, or STANDING.
FALLS = ("in_place", "across", "river", "off_map", "off_path")
IN_PLACE, ACROSS, IN_RIVER, OFF_MAP, BESIDE_PATH, STANDING = range(len(FALLS) + 1)

# What an action card does after its move.
ACTIONS = ("none", "ember", "turn-vul-kar", "turn-tree", "souvenir", "cataclysm")
NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR, CATACLYSM = range(len(ACTIONS))

# What a souvenir does.
EFFECTS = ("extra-move", "cave-reroll", "extra-theft", "shield", "turn-tree")
EXTRA_MOVE, CAVE_REROLL, EXTRA_THEFT, SHIELD, TREE_TURNER = range(len(EFFECTS))

# The events that can end a game, and the consequences that the settings can give them.
ENDINGS = ("all_aboard", "snapshots", "fireball", "boarding", "timeout")
ALL_ABOARD, THREE_SNAPSHOTS, LAST_FIREBALL, FIRST_BOARDING, TIMEOUT, PLAYING = range(len(ENDINGS) + 1)
CONSEQUENCES = ("nothing", "ends-game", "last-turns", "last-turns-unless-begun")
NO_CONSEQUENCE, ENDS_GAME, LAST_TURNS, LAST_TURNS_UNLESS_BEGUN = range(len(CONSEQUENCES))

SOURCES = ("tokens", "heart", "penny", "snapshots")  # of points
WHOLE_WIN = 12  # shares of a win are twelfths, so that up to four tied players can split it exactly

# The metrics that are tallied for each policy.
METRICS = ("share", "score", *SOURCES, "boarded", "knocked_down", "knocked_others")
SHARE = METRICS.index("share")
AHEAD = 2  # the head-to-head tally counts this for finishing ahead of a rival, and half as much for a tie

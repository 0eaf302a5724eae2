"""The names of the game's parts, the numbers by which the kernel knows them, and their limits."""

GAME = "fireball-island"
MIN_PLAYERS, MAX_PLAYERS = 2, 4
NOBODY = NOTHING = -1
CERTAIN = 10_000  # odds and chances are whole numbers out of this

MAX_SPACES, MAX_NEIGHBOURS = 254, 6
HELICOPTER = MAX_SPACES  # a space of its own, which leads to the helipad and holds any number of pawns
OFF_THE_PATH = MAX_SPACES + 1
PLACES = MAX_SPACES + 2
MAX_TOKEN_SPACES = MAX_CARDS = MAX_LANES = 62  # each is a bit of one integer
MAX_CAVES = 12
MAX_LANE_LENGTH = 32
MAX_TREES = MAX_EMBERS = 16
MAX_FACINGS, MAX_BRANCHES = 8, 8
MAX_MOVE = 24  # a card and a souvenir together
MAX_ROUTE_NODES = 8192
MAX_OTHER_OPTIONS = 256  # of any question but the route: the spaces, or the trees' facings, are the most
MAX_SET = 12  # entries in the table of token points
MAX_TURNS = 2000

# A fork is any place where a marble takes one of several lanes. SEA is the end of its run.
SEA = MAX_LANES
VUL_KAR = 0
FIRST_TREE = 1
FIRST_EMBER = FIRST_TREE + MAX_TREES
FIRST_LANE_END = FIRST_EMBER + MAX_EMBERS
SETTINGS_PER_FORK = SEA + 1  # a fork and one of its lanes or facings make one number
FORKS = FIRST_LANE_END + MAX_LANES

COLOURS = ("red", "yellow", "blue")
COLOUR_COUNT = len(COLOURS)
ALL_COLOURS = (1 << COLOUR_COUNT) - 1

TERRAINS = ("path", "sheltered", "bridge", "ladder", "helipad", "cave")
PATH, SHELTERED, BRIDGE, LADDER, HELIPAD, CAVE = range(len(TERRAINS))

FALLS = ("in_place", "across", "river", "off_map", "off_path")
IN_PLACE, ACROSS, IN_RIVER, OFF_MAP, BESIDE_PATH, STANDING = range(len(FALLS) + 1)

ACTIONS = ("none", "ember", "turn-vul-kar", "turn-tree", "souvenir", "cataclysm")
NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR, CATACLYSM = range(len(ACTIONS))

EFFECTS = ("extra-move", "cave-reroll", "extra-theft", "shield", "turn-tree")
EXTRA_MOVE, CAVE_REROLL, EXTRA_THEFT, SHIELD, TREE_TURNER = range(len(EFFECTS))

# What can set the end in motion, and what each then does.
ENDINGS = ("all_aboard", "snapshots", "fireball", "boarding", "timeout")
ALL_ABOARD, THREE_SNAPSHOTS, LAST_FIREBALL, FIRST_BOARDING, TIMEOUT, PLAYING = range(len(ENDINGS) + 1)
CONSEQUENCES = ("nothing", "ends-game", "last-turns", "last-turns-unless-begun")
NO_CONSEQUENCE, ENDS_GAME, LAST_TURNS, LAST_TURNS_UNLESS_BEGUN = range(len(CONSEQUENCES))

SOURCES = ("tokens", "heart", "penny", "snapshots")
WHOLE_WIN = 12  # shares of a win are twelfths, which any tie of up to four divides

# What is tallied for each strategy.
FIGURES = ("share", "score", *SOURCES, "boarded", "knocked_down", "knocked_others")
SHARE = FIGURES.index("share")
AHEAD = 2  # a duel counts this for finishing ahead, and half as much for a tie

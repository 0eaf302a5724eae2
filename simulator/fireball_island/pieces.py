"""The names of the game's parts, the numbers by which kernels know them, and their limits."""

GAME = "fireball-island"
MIN_PLAYERS, MAX_PLAYERS = 2, 5
PRINTED_MAX_PLAYERS = 4  # a fifth is a variant, and plays only when asked for
MAX_PAWNS = MAX_PLAYERS  # each player has one, except that two players may have two each
NOBODY = NOTHING = -1
CERTAIN = 10_000  # odds and chances are whole numbers out of this

MAX_SPACES = 254
MAX_NEIGHBOURS = 6
# A pawn's place is a space of the board, or one of these two, which hold any number of pawns.
HELICOPTER = MAX_SPACES  # its one neighbour is the helipad
OFF_THE_PATH = MAX_SPACES + 1  # where a fallen pawn lies that blocks no space
PLACES = MAX_SPACES + 2

# A slab holds several tokens, and is reached from one space. A viewpoint is a space with snapshots.
MAX_SLABS = MAX_VIEWPOINTS = MAX_CARDS = MAX_LANES = 62  # each is a member of a bit set
MAX_SLAB_SIZE = 50
MAX_CAVES = 24
MAX_DIE_SIDES = 12
MAX_RIVER_ENDS = 4
MAX_LANE_LENGTH = 32
MAX_TREES = MAX_EMBERS = 16
MAX_FACINGS = MAX_BRANCHES = 8
MAX_AMOUNT = 8  # of a card's action or a souvenir's effect
MAX_KINDS_OF_ACTION = 3  # on one card
MAX_ACTIONS = MAX_KINDS_OF_ACTION + MAX_AMOUNT  # of one card, counting repeats, and a NO_ACTION to end them
MAX_MOVE = 24  # steps of a card and its souvenirs together
MAX_ROUTE_LENGTH = MAX_MOVE + MAX_PAWNS  # spaces: the start, the steps, and a jump over each other pawn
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
OPTIONS_PER_FORK = 64  # divmod by this splits an `events.fork_option` into its fork and its lane or facing

COLOURS = ("red", "yellow", "blue")
COLOUR_COUNT = len(COLOURS)
ALL_COLOURS = (1 << COLOUR_COUNT) - 1  # as a bit set

# What can change hands: a token of each colour, the Heart and the Penny. A pawn or the Maw holds each.
TREASURES = (*COLOURS, "heart", "penny")
HEART, PENNY = TREASURES.index("heart"), TREASURES.index("penny")
MAW = MAX_PAWNS  # in place of a pawn

TERRAINS = ("path", "sheltered", "bridge", "ladder", "helipad", "cave")
PATH, SHELTERED, BRIDGE, LADDER, HELIPAD, CAVE = range(len(TERRAINS))

# A pawn's posture: one of the ways to fall, or STANDING.
FALLS = ("in_place", "across", "river", "off_map", "off_path")
IN_PLACE, ACROSS, IN_RIVER, OFF_MAP, BESIDE_PATH, STANDING = range(len(FALLS) + 1)

# What an action card does after its move. "rotate" turns Vul-Kar by one notch, or one tree to any facing.
ACTIONS = ("none", "ember", "turn-vul-kar", "turn-tree", "souvenir", "cataclysm", "rotate")
NO_ACTION, LAUNCH_EMBER, TURN_VUL_KAR, TURN_TREE, DRAW_SOUVENIR, CATACLYSM, ROTATE = range(len(ACTIONS))

# What a souvenir does.
EFFECTS = ("extra-move", "cave-reroll", "extra-theft", "shield", "turn-tree")
EXTRA_MOVE, CAVE_REROLL, EXTRA_THEFT, SHIELD, TREE_TURNER = range(len(EFFECTS))

# The events that can end a game, and the consequences that the settings can give them. Saved runs hold these
# numbers, so a new ending goes last.
ENDINGS = ("all_aboard", "snapshots", "fireball", "boarding", "timeout", "helipad")
ALL_ABOARD, THREE_SNAPSHOTS, LAST_FIREBALL, FIRST_BOARDING, TIMEOUT, HELIPAD_CALL = range(len(ENDINGS))
PLAYING = len(ENDINGS)  # in place of an ending
CONSEQUENCES = ("nothing", "ends-game", "last-turns", "last-turns-unless-begun")
NO_CONSEQUENCE, ENDS_GAME, LAST_TURNS, LAST_TURNS_UNLESS_BEGUN = range(len(CONSEQUENCES))

SOURCES = ("tokens", "heart", "penny", "snapshots")  # of points
# By the number of players: the shares into which a win is cut, so that any number of them can tie exactly.
WIN_SHARES = (0, 0, 12, 12, 12, 60)

# The metrics that are tallied for each policy.
METRICS = ("share", "score", *SOURCES, "boarded", "knocked_down", "knocked_others")
SHARE = METRICS.index("share")
AHEAD = 2  # the head-to-head tally counts this for finishing ahead of a rival, and half as much for a tie

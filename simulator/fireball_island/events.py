"""What is kept of a game: a row of figures always, and its events when it is to be retold."""

# An event is (kind, seat, subject). Its subject is:
(
    TURN_BEGUN,  # the turn's number
    STOOD_UP,  # a space
    CARD_PLAYED,  # an action card
    SOUVENIR_USED,  # a souvenir
    SOUVENIR_DRAWN,  # a souvenir
    STEPPED,  # a space
    JUMPED,  # the seat jumped over
    DIE_ROLLED,  # a cave's number
    CAVE_REACHED,  # a space
    TOKEN_TAKEN,  # a colour
    SNAPSHOT_TAKEN,  # a colour
    HEART_TAKEN,  # the seat that held it, or NOBODY
    HEART_DROPPED,
    BOARDED,  # 1 for the first, and so on
    EMBER_LAUNCHED,  # a setting of its fork and the lane aimed at
    FIREBALL_LAUNCHED,
    LANE_ENTERED,  # a lane
    PIECE_TURNED,  # a setting of a fork and a facing
    KNOCKED_DOWN,  # one of FALLS; the seat is the victim's, here and in the next two
    TOKEN_STOLEN,  # a colour
    TOKEN_DROPPED,  # a colour
    FIREBALL_ADDED,  # how many are now in the Scar
    LAST_TURNS_BEGUN,  # one of ENDINGS
    SCORE_NOW,  # the seat's points after a turn
) = range(24)
EVENT_FIELDS = 3

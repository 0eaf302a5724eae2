"""The kinds of event in a game's log, from which `replay` tells its story.

An event is three numbers: its kind, the seat that it happens to, and a subject. The comment on each kind
says what its subject is.
"""

EVENT_FIELDS = 3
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
    HEART_DROPPED,  # none
    BOARDED,  # 1 for the first aboard, and so on
    EMBER_LAUNCHED,  # the `fork_option` of the ember and the lane aimed at
    FIREBALL_LAUNCHED,  # none
    LANE_ENTERED,  # a lane
    PIECE_TURNED,  # the `fork_option` of Vul-Kar or a tree, and its new facing
    KNOCKED_DOWN,  # one of FALLS
    TOKEN_STOLEN,  # a colour; the seat is the victim's
    TOKEN_DROPPED,  # a colour
    FIREBALL_ADDED,  # how many the Scar then has
    LAST_TURNS_BEGUN,  # one of ENDINGS
    SCORE_NOW,  # the seat's points after a turn
) = range(24)

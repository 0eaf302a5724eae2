"""An event, which is a move or a drawn card, packed into one integer: a kind, a seat, a detail and tiles.

| kind           | seat          | detail                | set of tiles       |
|----------------|---------------|-----------------------|--------------------|
| MOVE, FLY      |               |                       | the destination    |
| NAVIGATE, SWIM | who is moved  |                       | the destination    |
| SHORE          |               |                       | one or more        |
| GIVE           | who receives  | the card              |                    |
| CAPTURE        |               | the treasure          |                    |
| END, PASS      |               |                       |                    |
| SANDBAG        | who plays it  |                       | the one shored up  |
| LIFT           | who plays it  | the set of seats      | the destination    |
| ESCAPE         | who plays it  |                       |                    |
| DISCARD        | who discards  | the card              |                    |
| DRAW           |               | the treasure card     |                    |
| FLOOD          |               |                       | the one drawn      |

END gives up the turn's remaining actions. PASS declines to play a special card before a draw.

`pack` builds an event from the first three fields, and `on_tile` or `on_tiles` adds the tiles. Unused fields
are 0, so the constant END is a whole move, and so is `on_tile(MOVE, tile)`.

A move's *stem* is the move without its tiles, such as "the pilot swims". Move generation lists each stem
once, with the set of tiles that can complete it.
"""

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.core.bits import bit, first

# The kinds up to END are the active player's actions, and those from SANDBAG to ESCAPE play a special card.
MOVE, FLY, NAVIGATE, SHORE, GIVE, CAPTURE, END, PASS = range(8)
SANDBAG, LIFT, ESCAPE, SWIM, DISCARD, DRAW, FLOOD = range(8, 15)
_FIELD_MASK = 0b1111  # the kind, the seat and the detail take four bits each
_SEAT_SHIFT, _DETAIL_SHIFT, _TILES_SHIFT = 4, 8, 12


@inlined
def pack(kind: int, seat: int, detail: int) -> int:
    """The event with this kind, seat and detail, and no tiles."""
    return kind | seat << _SEAT_SHIFT | detail << _DETAIL_SHIFT


@inlined
def on_tiles(event: int, tiles: int) -> int:
    """The event with a set of tiles added."""
    return event | tiles << _TILES_SHIFT


@inlined
def on_tile(event: int, tile: int) -> int:
    """The event with one tile added."""
    return on_tiles(event, bit(tile))


@inlined
def kind_of(event: int) -> int:
    """The event's kind, from MOVE to FLOOD."""
    return event & _FIELD_MASK


@inlined
def seat_of(event: int) -> int:
    """The seat that the event names, or 0 if its kind names none."""
    return (event >> _SEAT_SHIFT) & _FIELD_MASK


@inlined
def detail_of(event: int) -> int:
    """The event's card or treasure, or the set of seats that a LIFT carries."""
    return (event >> _DETAIL_SHIFT) & _FIELD_MASK


@inlined
def tiles_of(event: int) -> int:
    """The set of tiles that the event names, which may be empty."""
    return event >> _TILES_SHIFT


@inlined
def tile_of(event: int) -> int:
    """The tile that the event names, or the first of them. It must name at least one."""
    return first(tiles_of(event))

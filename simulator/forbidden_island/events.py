"""A move or a drawn card as one integer: its kind, a seat, a detail, and a set of tiles.

| Kind | seat | detail | tiles |
|---|---|---|---|
| MOVE, FLY | | | destination |
| SHORE | | | one or more |
| NAVIGATE, SWIM | who moves | | destination |
| GIVE, DISCARD | who receives, or discards | card | |
| CAPTURE, DRAW | | treasure, or card | |
| SANDBAG | holder | | the tile |
| LIFT | holder | set of seats | destination |
| ESCAPE | holder | | |
| FLOOD | | | the card |

An event without its tiles is a stem.
"""

from islandsim.simulator.compiler.jit import inlined
from islandsim.simulator.core.bits import first

# The kinds up to END are the active player's; PASS and END are whole events.
MOVE, FLY, NAVIGATE, SHORE, GIVE, CAPTURE, END, PASS = range(8)
SANDBAG, LIFT, ESCAPE, SWIM, DISCARD, DRAW, FLOOD = range(8, 15)
_FIELD = 0b1111
_SEAT_SHIFT, _DETAIL_SHIFT, _TILES_SHIFT = 4, 8, 12


@inlined
def stem(kind: int, seat: int, detail: int) -> int:
    return kind | seat << _SEAT_SHIFT | detail << _DETAIL_SHIFT


@inlined
def on_tiles(event: int, tiles: int) -> int:
    return event | tiles << _TILES_SHIFT


@inlined
def on_tile(event: int, tile: int) -> int:
    return on_tiles(event, 1 << tile)


@inlined
def kind_of(event: int) -> int:
    return event & _FIELD


@inlined
def seat_of(event: int) -> int:
    return event >> _SEAT_SHIFT & _FIELD


@inlined
def detail_of(event: int) -> int:
    return event >> _DETAIL_SHIFT & _FIELD


@inlined
def tiles_of(event: int) -> int:
    return event >> _TILES_SHIFT


@inlined
def tile_of(event: int) -> int:
    return first(tiles_of(event))

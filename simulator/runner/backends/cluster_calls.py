"""Pack a call for a Dask worker so that its large *parts* travel only once, and unpack it there.

Every chunk of a job calls `play_chunk` with the same cell, and many cells have the same rules or network. So
each argument, and each long run of bytes inside one, is a part that the call names by its digest. A worker
keeps the parts that it has been sent, and asks for any that it lacks.
"""

import hashlib
import io
import pickle
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

MIN_PART_BYTES = 256
MAX_KEPT_BYTES = 256 * 2**20  # of parts, on each worker
PROTOCOL = 4  # the last in which NumPy hands its arrays over as `bytes`

Parts = dict[str, bytes]  # by their digests


class PackedCall(NamedTuple):
    """A pickled call, and the parts that it names."""

    call: bytes
    parts: Parts


class Outcome(NamedTuple):
    """How a call went on a worker. If parts were `missing`, it was not made."""

    result: Any = None
    error: Exception | None = None
    missing: Sequence[str] = ()


def _dumps(value: object, parts: Parts) -> bytes:
    """Pickle a value, but move its long runs of bytes into `parts`."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, inner: object) -> str | None:
            if type(inner) is not bytes or len(inner) < MIN_PART_BYTES:
                return None
            digest = hashlib.sha256(inner).hexdigest()
            parts[digest] = inner
            return digest

    file = io.BytesIO()
    Pickler(file, PROTOCOL).dump(value)
    return file.getvalue()


def _loads(content: bytes, parts: Mapping[str, bytes]) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, digest: str) -> bytes:
            return parts[digest]

    return Unpickler(io.BytesIO(content)).load()


def pack(function: Callable[..., Any], arguments: Sequence[Any]) -> PackedCall:
    """Pack `function(*arguments)` for `run_packed`."""
    parts: Parts = {}
    return PackedCall(_dumps((function, [_dumps(one, parts) for one in arguments]), parts), parts)


_kept: Parts = {}  # on a worker, with the longest unused first
_KEPT_LOCK = threading.Lock()


def _gather(digests: Sequence[str], sent: Parts) -> Parts:
    """Keep the parts that were sent, and return those of `digests` that this worker has."""
    with _KEPT_LOCK:
        _kept.update(sent)
        found = {digest: _kept.pop(digest) for digest in digests if digest in _kept}
        _kept.update(found)
        excess = sum(map(len, _kept.values())) - MAX_KEPT_BYTES if sent else 0
        while excess > 0 and len(_kept) > len(found):
            excess -= len(_kept.pop(next(iter(_kept))))
    return found


def run_packed(message: bytes) -> bytes:
    """On a worker: make a call, and return its pickled Outcome.

    `message` is a pickled tuple of the call, the digests of all its parts, and the parts that come with it.
    """
    call, digests, sent = pickle.loads(message)
    parts = _gather(digests, sent)
    if missing := [digest for digest in digests if digest not in parts]:
        return pickle.dumps(Outcome(missing=missing))
    try:
        function, arguments = _loads(call, parts)
        return pickle.dumps(Outcome(function(*(_loads(one, parts) for one in arguments))))
    except Exception as error:
        return pickle.dumps(Outcome(error=error))

"""Remember the plug-ins that this user has named, so that a saved run from someone else runs no other code.

Code is known by its content and that of its local imports, wherever it lies. Each record is a small JSON file
whose name begins with the SHA-256 of the plug-in's source. They are kept apart from the cache, which may be
shared between users.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from islandsim.policies.plugins.local_imports import DIGEST_LENGTH, Imports, UntrustedCodeError, are_unchanged
from islandsim.simulator.config.files import write_whole
from islandsim.simulator.config.schema import Schema

TRUST_VARIABLE = "ISLANDSIM_TRUSTED"
FORMAT_VERSION = 1


class _Record(Schema):
    format_version: int
    imports: dict[str, str]


def _folder() -> Path:
    return Path(os.environ.get(TRUST_VARIABLE) or platformdirs.user_state_path("islandsim") / "trusted")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def remember(source: str, imports: Imports) -> None:
    """Record that the user has named this code. Without a writable folder, it simply stays unknown."""
    text = _Record(format_version=FORMAT_VERSION, imports=dict(imports)).model_dump_json()
    path = _folder() / f"{_digest(source)}-{_digest(text)[:DIGEST_LENGTH]}.json"
    with suppress(OSError):
        if not path.is_file() or path.read_bytes() != text.encode():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, text)


def trusted_imports(path: Path, source: str) -> Imports:
    """The local files that the plug-in at `path` may import. Raises UntrustedCodeError if it may not run."""
    matches = []
    for file in _folder().glob(f"{_digest(source)}-*.json"):
        with suppress(OSError, ValueError):  # a damaged record vouches for nothing
            record = _Record.model_validate_json(file.read_bytes())
            if record.format_version == FORMAT_VERSION and are_unchanged(path.parent, record.imports):
                matches.append(record.imports)
    if not matches:
        raise UntrustedCodeError(path)
    return {name: digest for imports in matches for name, digest in imports.items()}

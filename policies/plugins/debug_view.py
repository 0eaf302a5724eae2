"""Records as plain Python objects, for --debug: they print well, and are many times quicker to read."""

from typing import Any

import numpy as np


class DebugView:
    """Whole numbers are copied, and arrays are shared with the record."""

    def __init__(self, record: Any) -> None:
        self.dtype = record.dtype
        for name in record.dtype.names:
            value = record[name]
            is_array = isinstance(value, np.ndarray)
            setattr(
                self, name, value if is_array else DebugView(value) if value.dtype.names else value.item()
            )

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)

    def tobytes(self) -> bytes:
        fields = (getattr(self, name) for name in self.dtype.names)
        return b"".join(np.int64(one).tobytes() if isinstance(one, int) else one.tobytes() for one in fields)

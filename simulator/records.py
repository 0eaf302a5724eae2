"""Declare a NumPy record as a class, so that kernels and mypy agree on its fields."""

import inspect
from typing import Any, ClassVar, Self, cast

import numpy as np
import numpy.typing as npt

Ints = npt.NDArray[np.int64]
Bytes = npt.NDArray[np.uint8]


def array(*shape: int, of: Any = np.int64) -> Any:
    """Declare a fixed-size array field."""
    return np.dtype((of, shape))


class Record:
    """A fixed layout of integers. A plain `int` field is an int64; another Record nests.

    The class only describes the layout: its values are NumPy records, which kernels take by pointer.
    """

    dtype: ClassVar[np.dtype[np.void]] = np.dtype([("unused", np.int64)], align=True)

    def __init_subclass__(cls) -> None:
        lineage = [kind for kind in reversed(cls.__mro__) if issubclass(kind, Record) and kind is not Record]
        fields = [field for kind in lineage for field in inspect.get_annotations(kind).items()]
        cls.dtype = np.dtype([(name, cls._field_type(name, kind)) for name, kind in fields], align=True)

    @classmethod
    def _field_type(cls, name: str, kind: Any) -> Any:
        declared = getattr(cls, name, None)
        if isinstance(declared, np.dtype):
            return declared
        return np.int64 if kind is int else kind.dtype

    @classmethod
    def blank(cls) -> Self:
        """A new record, all zeros."""
        return cast(Self, np.zeros(1, cls.dtype).view(np.recarray)[0])


def word_count(record: type[Record]) -> int:
    """How many 64-bit words the record takes."""
    return -(-record.dtype.itemsize // np.dtype(np.int64).itemsize)

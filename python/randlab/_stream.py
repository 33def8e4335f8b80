"""What the engine reads from Python."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# Data in memory is handed over in copies of this size, made while the GIL is held, so nothing that
# Python does meanwhile can touch what the engine has. It is large enough that the GIL is seldom
# needed, and small enough to stay in the cache.
PIECE = 1 << 20

# An option's value by its keyword.
Options = Mapping[str, object]


@dataclass(frozen=True)
class Stream:
    # What messages and reports call it.
    name: str
    # With a length it is read as a file is, and without as a pipe.
    length: int | None
    # Is told how many bytes are wanted, and may give more or fewer. It gives none at the end.
    read: Callable[[int], bytes]
    # The bits in each of its raw little-endian words, if it is a generator.
    word_size: int | None = None
    # A set of streams has these in place of `read`: a list, or a function of the seed.
    members: Sequence[Stream] = ()
    make: Callable[[int], Stream] | None = None


def of_pieces(name: str, length: int, pieces: Iterator[bytes]) -> Stream:
    return Stream(name, length, lambda _: next(pieces, b""))


def is_numpy(data: object, *classes: str) -> bool:
    """Whether `data` is of one of these classes, such as `random.Generator`. Imports nothing."""
    for path in classes:
        module, _, name = f"numpy.{path}".rpartition(".")
        if isinstance(data, getattr(sys.modules.get(module), name, ())):
            return True
    return False


def as_bytes(data: Any) -> memoryview | None:
    """A view of `data` if it holds plain bytes, as `bytearray` and `mmap` do, and not numbers."""
    if hasattr(data, "__array__") or hasattr(data, "typecode"):
        return memoryview(data) if isinstance(data, bytes) else None
    try:
        view = memoryview(data)
    except TypeError:
        return None
    if view.format.lstrip("@=<>!") not in ("B", "c"):
        return None
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def slices(view: memoryview) -> Iterator[bytes]:
    return (view[start : start + PIECE].tobytes() for start in range(0, len(view), PIECE))

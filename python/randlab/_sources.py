"""Whatever the caller gives as data, as paths or as a stream."""

from __future__ import annotations

import dataclasses
import importlib
import io
import os
import stat
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, Union

from . import _arrays, _live
from ._errors import ArgumentError, InputError
from ._stream import Options, Stream, as_bytes, of_pieces, slices

if TYPE_CHECKING:
    import random

    from typing_extensions import Buffer


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes | str | None: ...


class _ArrayLike(Protocol):
    def __array__(self) -> Any: ...


class _NumpyGenerator(Protocol):
    def bytes(self, length: int, /) -> Any: ...


class _NumpyBitGenerator(Protocol):
    def random_raw(self) -> Any: ...


Data = Union[
    str,
    "os.PathLike[str]",
    Sequence[Union[str, "os.PathLike[str]"]],
    "Buffer",
    _Readable,
    Sequence[float],
    Sequence[Sequence[int]],
    _ArrayLike,
    _NumpyGenerator,
    _NumpyBitGenerator,
    "random.Random",
    Sequence[Union[_NumpyGenerator, _NumpyBitGenerator, "random.Random", _ArrayLike, "Buffer"]],
    Callable[[], object],
    Callable[[int], object],
]

_T = TypeVar("_T")

# No file system takes a longer name, so such a string was meant as the data itself.
_LONGEST_NAME = 255


def paths(data: Any) -> list[str] | None:
    """The paths that `data` is, if it is one or a list of them."""
    items: Any = data if isinstance(data, (list, tuple)) and data else [data]
    if not all(isinstance(item, (str, os.PathLike)) for item in items):
        return None
    found = [os.fsdecode(item) for item in items]
    if any(len(name) > _LONGEST_NAME for path in found for name in path.split("/")):
        raise InputError("a string is taken for a path; to test the text itself, `encode()` it")
    return found


def stream(data: Any, options: Options) -> Stream:
    """One stream, or a set: a function of the seed, a list of sources, or an array's columns."""
    if "seeds" in options and callable(data):
        seeds: Any = options["seeds"]
        # With `keep_bits`, the size of a word must be known before any stream is read.
        word_size = (
            _one(data(_any_seed(seeds)), options).word_size if "keep_bits" in options else None
        )
        return Stream(
            "seeds", None, bytes, word_size, make=lambda seed: _seeded(data, seed, options)
        )
    if options.get("streams") and len(getattr(data, "shape", ())) == 2:
        data = list(data.__array__().T)
    has_rows = "draws" in options and not options.get("streams")
    if isinstance(data, (list, tuple)) and data and _is_source(data[0]) and not has_rows:
        members = [_one(member, options) for member in data]
        return Stream("streams", None, bytes, members[0].word_size, members)
    return _one(data, options)


def _seeded(make: Callable[[int], object], seed: int, options: Options) -> Stream:
    """The stream of one seed. Whatever it raises gets a note that names the seed."""

    def noted(call: Callable[[int], _T], argument: int) -> _T:
        try:
            return call(argument)
        except Exception as error:
            vars(error).setdefault("__notes__", []).append(f"in the stream of seed {seed}")
            raise

    one = _one(noted(make, seed), options)
    return dataclasses.replace(one, read=lambda wanted: noted(one.read, wanted))


def _any_seed(seeds: Any) -> int:
    return 1 if isinstance(seeds, (str, int)) else int(next(iter(seeds), 1))


def _is_source(item: object) -> bool:
    """Whether an item of a list is a stream of its own, and not a number."""
    kinds = ("read", "random", "random_raw", "generate_state", "__call__", "__len__")
    return not isinstance(item, str) and any(hasattr(item, kind) for kind in kinds)


def _one(data: Any, options: Options) -> Stream:
    view = as_bytes(data)
    if view is not None:
        return of_pieces("bytes", len(view), slices(view))
    if isinstance(data, (list, tuple, range)):
        return _arrays.of_list(data, options)
    if hasattr(data, "generate_state"):
        # A `SeedSequence` stands for the generator that NumPy makes of it.
        data = importlib.import_module("numpy.random").default_rng(data)
    generator = _live.of_generator(data, options)
    if generator is not None:
        return generator
    if isinstance(data, type):
        raise ArgumentError(f"`{data.__name__}` is a class; give an instance of it")
    values = _arrays.of_array(data, options)
    if values is not None:
        return values.stream("array", options)
    if hasattr(data, "read"):
        return _of_file(data)
    if callable(data):
        return _live.of_callable(data, options)
    raise ArgumentError(
        f"cannot test a value of type `{type(data).__name__}`; give bytes, a path, a file object, "
        "a list of numbers, an array, a generator of NumPy's or of `random`, or a callable"
    )


def _of_file(file: Any) -> Stream:
    """From where it stands: to its end if it has one, and otherwise as a pipe."""
    name = getattr(file, "name", None)
    name = os.fsencode(name).decode(errors="replace") if isinstance(name, str) else "file object"
    is_whole = _has_end(file)
    if is_whole and isinstance(file.read(0), str):
        # Its positions do not count bytes.
        view = memoryview(_checked(file.read(), name))
        return of_pieces(name, len(view), slices(view))
    length = left = _remaining(file) if is_whole else None

    def read(wanted: int) -> bytes:
        nonlocal left
        piece = _checked(file.read(wanted), name)
        if left is not None:
            if left > 0 and not piece:
                raise InputError(f"`{name}` ended {left:,} bytes short of its length")
            left -= len(piece)
        return piece

    return Stream(name, length, read)


def _has_end(file: Any) -> bool:
    if not (hasattr(file, "seekable") and file.seekable()):
        return False
    try:
        # A device such as /dev/urandom lets itself be sought in.
        return not stat.S_ISCHR(os.fstat(file.fileno()).st_mode)
    except (AttributeError, io.UnsupportedOperation):
        return True


def _remaining(file: Any) -> int:
    start = file.tell()
    file.seek(0, os.SEEK_END)
    end: int = file.tell()
    file.seek(start)
    return max(end - int(start), 0)


def _checked(piece: object, name: str) -> bytes:
    if isinstance(piece, str):
        if "\0" in piece:
            raise InputError(f"`{name}` is open as text and is not text; open it with 'rb'")
        return piece.encode()
    view = as_bytes(piece)
    if view is None:
        raise InputError(
            f"`{name}` gave a value of type `{type(piece).__name__}` when it was read; it must "
            "wait for data, and give bytes or text"
        )
    return piece if type(piece) is bytes else view.tobytes()

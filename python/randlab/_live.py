"""Sources without an end: generators and callables."""

from __future__ import annotations

import inspect
import numbers
import random
import time
from collections.abc import Callable
from typing import Any

from . import _arrays
from ._errors import ArgumentError, InputError, RequestError
from ._stream import Options, Stream, as_bytes, is_numpy

# NumPy's generators whose `random_raw` fills all 64 bits. MT19937's fills only 32.
_WIDE = [f"random.{name}" for name in ("PCG64", "PCG64DXSM", "Philox", "SFC64")]

# Bytes in the widest word that a generator is likely to make at once.
_WIDEST_WORD = 64

# An optional parameter with one of these names says how much to return.
_SIZE_NAMES = {"size", "n", "nbytes", "num_bytes", "length", "count"}

# A slow callable's values are handed over this often, so that progress shows and `for_` can end it.
_PATIENCE_SECONDS = 0.1

# A `.npy` header must state a length, and this one is never reached.
_ENDLESS = 1 << 56


def of_generator(data: Any, options: Options) -> Stream | None:
    """The words that a generator makes, each lowest byte first, as a C program would write them."""
    if is_numpy(data, "random.Generator"):
        # A subclass may not use the generator that it inherits.
        if type(data).__module__.partition(".")[0] != "numpy":
            return _words(type(data).__name__, 32, data.bytes)
        data = data.bit_generator
    name = type(data).__name__
    if is_numpy(data, *_WIDE):
        return _words(name, 64, lambda n: data.random_raw(n // 8).astype("<u8").tobytes())
    if is_numpy(data, "random.BitGenerator"):
        import numpy

        # `bytes` draws 32-bit words, which every bit generator must be able to fill.
        return _words(name, 32, numpy.random.Generator(data).bytes)
    if is_numpy(data, "random.RandomState"):
        return _words(name, 32, data.bytes)
    if not isinstance(data, random.Random):
        return None
    # A subclass inherits a working generator, which must not be tested in place of its own.
    own = next(
        method
        for holder in (data, *type(data).__mro__)
        for method in ("getrandbits", "randbytes", "random")
        if method in getattr(holder, "__dict__", ())
    )
    if own == "random":
        return Stream(name, None, _Calls(data.random, options).read)
    if own == "randbytes":
        return _words(name, 32, data.randbytes)
    return _words(name, 32, lambda n: data.getrandbits(8 * n).to_bytes(n, "little"))


def _in_whole_words(wanted: int) -> int:
    """A generator throws away the rest of a word that is cut, which would shift all later ones."""
    return -(-wanted // _WIDEST_WORD) * _WIDEST_WORD


def _words(name: str, bits: int, draw: Callable[[int], bytes]) -> Stream:
    def read(wanted: int) -> bytes:
        whole = _in_whole_words(wanted)
        piece = draw(whole)
        if len(piece) != whole:
            raise InputError(f"`{name}` gave {len(piece)} bytes when asked for {whole}")
        return piece

    return Stream(name, None, read, bits)


def of_callable(function: Callable[..., object], options: Options) -> Stream:
    return Stream("callable", None, _Calls(function, options).read)


def _takes_size(function: Callable[..., object]) -> bool:
    try:
        signature = inspect.signature(function)
    except ValueError:
        # Compiled functions may not say. If this is wrong, the call raises.
        return True
    first = next(iter(signature.parameters.values()), None)
    if first is None or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD):
        return False
    return first.default is first.empty or first.name in _SIZE_NAMES


class _Calls:
    """Reads what a function returns: bytes, arrays or single numbers, but always the same kind."""

    def __init__(self, function: Callable[..., object], options: Options) -> None:
        self._function = function
        self._options = options
        self._takes_size = _takes_size(function)
        self._kind: object = None
        self._calls = 0
        self._deadline = 0.0
        self._has_ended = False

    def read(self, wanted: int) -> bytes:
        pieces: list[bytes] = []
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        while wanted > 0 and not self._has_ended and not (pieces and self._is_late()):
            pieces.append(self._next(wanted))
            wanted -= len(pieces[-1])
        return b"".join(pieces)

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _call(self, wanted: int) -> Any:
        self._calls += 1
        try:
            return self._function(_in_whole_words(wanted)) if self._takes_size else self._function()
        except StopIteration:
            return b""

    def _next(self, wanted: int) -> bytes:
        value = self._call(wanted)
        if isinstance(value, numbers.Real) or is_numpy(value, "bool_"):
            return self._of_array(self._numbers(value, wanted))
        view = as_bytes(value)
        if view is not None:
            if view.nbytes:
                self._settle("bytes")
            return view.tobytes() or self._end()
        if isinstance(value, (list, tuple)):
            return self._of_array(self._packed(value)) if value else self._end()
        values = _arrays.of_array(value, self._options)
        if values is None:
            raise ArgumentError(
                f"the callable returned a value of type `{type(value).__name__}`; it must return "
                "bytes, an array or a number"
            )
        return self._of_array(values)

    def _numbers(self, first: object, wanted: int) -> _arrays.Array:
        if "draws" in self._options:
            raise ArgumentError("with `draws`, the callable must return a whole row, or rows")
        if self._takes_size:
            raise ArgumentError(
                "a callable that takes an argument is told how much to return, and this one "
                "returned a single number; give one without, such as `lambda: getrandbits(32)`"
            )
        values = [first]
        while len(values) < wanted // 8 and not self._is_late():
            values.append(self._call(wanted))
            if isinstance(values[-1], bytes) and not values[-1]:
                self._end()
        return self._packed(values)

    def _packed(self, values: Any) -> _arrays.Array:
        code = _arrays.type_code(values, self._options, "callable")
        if code in "qQ" and not _arrays.has_width(self._options):
            raise InputError(
                "the callable returns integers, which do not say how wide they are; give "
                "`bit_width`, the bits in each, or `range=(low, high)` if they are uniform on it"
            )
        if not _arrays.is_npy(self._options):
            raise RequestError("the callable returns numbers, not bytes, so leave out `format`")
        return _arrays.of_numbers(values, code, "callable")

    def _of_array(self, values: _arrays.Array) -> bytes:
        # The last axis of draws is one row, which must keep its length.
        row = values.shape[-1:] if "draws" in self._options else ()
        if sum(length != 1 for length in values.shape) > 1 + len(row):
            raise InputError(
                f"the callable returned an array of shape {values.shape}; return its `ravel()` "
                "or one of its columns"
            )
        if 0 in values.shape:
            return self._end()
        is_first = self._settle((values.descr, *row) if row else values.descr) and _arrays.is_npy(
            self._options
        )
        header = (
            values._replace(shape=(_ENDLESS // max(sum(row), 1), *row)).header()
            if is_first
            else b""
        )
        return b"".join([header, *values.pieces]) or self._end()

    def _settle(self, kind: object) -> bool:
        """Whether this is the first value."""
        earlier, self._kind = self._kind, kind
        if earlier not in (None, kind):
            raise InputError(f"the callable returned `{earlier}` at first, and then `{kind}`")
        return earlier is None

    def _end(self) -> bytes:
        # Only `bytes` lets the verdict tell a source that broke off from one that gave it all.
        if self._kind != "bytes" or "bytes" not in self._options:
            raise InputError(
                f"the callable had no more to give at call {self._calls:,}, before the tests had "
                "enough; ask for less with `bytes`, or give the data itself"
            )
        self._has_ended = True
        return b""

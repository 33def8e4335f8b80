"""Arrays and lists as the bytes of a `.npy` file, so that they are decoded just as that file is."""

from __future__ import annotations

import array
import itertools
import numbers
import sys
from collections.abc import Iterator, Sequence, Sized
from typing import Any, NamedTuple

from ._errors import ArgumentError, InputError, RequestError
from ._stream import PIECE, Options, Stream, is_numpy, of_pieces, slices

_NATIVE = "<" if sys.byteorder == "little" else ">"

# With any of these, the options say how an integer becomes bits.
_WIDTH_OPTIONS = ("bit_width", "range", "keep_bits", "distribution")


class Array(NamedTuple):
    # NumPy's description of an element, such as `<u4`.
    descr: object
    shape: tuple[int, ...]
    is_fortran: bool
    nbytes: int
    pieces: Iterator[bytes]

    def header(self) -> bytes:
        fields = {"descr": self.descr, "fortran_order": self.is_fortran, "shape": self.shape}
        text = f"{fields!a}\n".encode()
        return b"\x93NUMPY\x02\x00" + len(text).to_bytes(4, "little") + text

    def stream(self, name: str, options: Options) -> Stream:
        """With a `format` of the caller's, the array's memory is read as `tofile` writes it."""
        header = self.header() if is_npy(options) else b""
        pieces = itertools.chain([header] if header else [], self.pieces)
        return of_pieces(name, len(header) + self.nbytes, pieces)


def is_npy(options: Options) -> bool:
    return str(options.get("format", "npy")).lower() == "npy"


def has_width(options: Options) -> bool:
    return any(option in options for option in _WIDTH_OPTIONS)


def of_array(data: Any, options: Options) -> Array | None:
    """Anything that NumPy takes for an array, or else a buffer of numbers such as `array.array`."""
    if hasattr(data, "__array__"):
        return _of_numpy(data, options)
    try:
        view = memoryview(data)
    except TypeError:
        return None
    order, code = view.format[:-1], view.format[-1]
    kinds = {"?": "b", "bhilqn": "i", "BHILQN": "u", "efd": "f"}
    kind = next((kind for codes, kind in kinds.items() if code in codes), None)
    if kind is None:
        return None
    descr = {"<": "<", ">": ">", "!": ">"}.get(order, _NATIVE) + kind + str(view.itemsize)
    flat = view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())
    return Array(descr, tuple(view.shape or ()), False, view.nbytes, slices(flat))


def _of_numpy(data: Any, options: Options) -> Array:
    import numpy

    if is_numpy(data, "ma.MaskedArray") and numpy.ma.is_masked(data):
        raise InputError("the array has masked values; give its `compressed()` or its `data`")
    # A view of its own keeps this shape and type, whatever becomes of the caller's.
    values = numpy.asarray(data).view()
    # `save` keeps the order in memory, and `tofile` always goes row by row.
    is_fortran = is_npy(options) and values.flags.f_contiguous and not values.flags.c_contiguous
    if values.dtype.hasobject:
        # The header is enough for the decoder to refuse it.
        return Array("|O", values.shape, is_fortran, 0, iter(()))
    chunks: Any = numpy.nditer(
        values,
        flags=["external_loop", "buffered", "zerosize_ok"],
        buffersize=max(PIECE // max(values.itemsize, 1), 1),
        order="F" if is_fortran else "C",
    )
    descr = values.dtype.descr if values.dtype.names else values.dtype.str
    pieces = (chunk.tobytes() for chunk in chunks)
    return Array(descr, values.shape, is_fortran, values.nbytes, pieces)


def type_code(values: Sequence[Any], options: Options, name: str) -> str:
    """The `array` module's code for Python numbers, or `?` for booleans."""
    kinds = {type(value): value for value in values}.values()
    if all(isinstance(value, bool) or is_numpy(value, "bool_") for value in kinds):
        return "?"
    for value in kinds:
        if not isinstance(value, numbers.Real):
            raise ArgumentError(
                f"the {name} gives a value of type `{type(value).__name__}`, and not a number"
            )
    if not all(isinstance(value, numbers.Integral) for value in kinds):
        return "d"
    # Only the options decide, since a callable's later values must be of the same type.
    may_be_negative = "-" in str(options.get("range")) or "distribution" in options
    return "q" if options.get("signed") or may_be_negative else "Q"


def of_numbers(values: Sequence[Any], code: str, name: str) -> Array:
    try:
        packed = bytes(map(bool, values)) if code == "?" else array.array(code, values).tobytes()
    except OverflowError:
        raise InputError(
            f"the {name} gives a value that does not fit in 64 bits, or is negative without "
            "`signed=True`; turn wider values into bytes with `int.to_bytes`"
        ) from None
    descr = {"?": "|b1", "d": f"{_NATIVE}f8", "q": f"{_NATIVE}i8", "Q": f"{_NATIVE}u8"}[code]
    return Array(descr, (len(values),), False, len(packed), slices(memoryview(packed)))


def of_list(values: Sequence[Any], options: Options) -> Stream:
    """0s and 1s are bits. Other integers have no width of their own, so they need an option."""
    if not is_npy(options):
        raise RequestError("a list holds numbers, not a file's bytes, so leave out `format`")
    if "draws" in options and values and isinstance(values[0], Sized):
        return _of_rows(values, options)
    code = type_code(values, options, "list")
    if code in "qQ" and not has_width(options):
        if not set(values) <= {0, 1}:
            raise InputError(
                "the list holds integers other than 0 and 1; give `bit_width`, the bits in each, "
                "or `range=(low, high)` if they are uniform on a range"
            )
        code = "?"
    return of_numbers(values, code, "list").stream("list", options)


def _of_rows(rows: Sequence[Any], options: Options) -> Stream:
    shape = (len(rows), len(rows[0]))
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Sized) or len(row) != shape[1]:
            raise InputError(f"row {number:,} does not have {shape[1]} values, as the first has")
    values = list(itertools.chain.from_iterable(rows))
    flat = of_numbers(values, type_code(values, options, "list"), "list")
    return flat._replace(shape=shape).stream("list", options)

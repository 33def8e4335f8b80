"""Runs one test of NIST SP 800-22 rev. 1a, and gives its p-values with the figures behind them.

    outcome = sp800_22.run("frequency", "1011010101")
    outcome.p_values

A perfect source gives a p-value below 0.01 once in a hundred, so one is not a verdict.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from . import _native
from ._errors import ArgumentError, InputError, RequestError
from ._stream import as_bytes

__all__ = ["TESTS", "Count", "Outcome", "Statistic", "run"]

TESTS = tuple(re.sub("(?<=[a-z])(?=[A-Z])", "-", name).lower() for name in _native.sp800_22_tests())
"""The names of the 15 tests, in the order in which NIST's program numbers them from 1."""


@dataclass(frozen=True)
class Count:
    """How often a class was seen, and how often a perfect source gives it on average."""

    label: str
    observed: int
    expected: float


@dataclass(frozen=True)
class Statistic:
    """One p-value and its intermediate values."""

    label: str
    """Such as `forward`, `000000001` or `+4`; empty if the test has one statistic."""
    p_value: float | None
    """None if an excursion test found fewer than 500 cycles, so that it does not apply."""
    value: float
    """Chi-square, a standard normal score or, for cumulative sums, the walk's greatest distance."""
    degrees_of_freedom: int | None
    counts: list[Count]
    quantities: dict[str, float]
    """Other named figures, such as `cycles`."""


@dataclass(frozen=True)
class Outcome:
    """What a test found."""

    statistics: list[Statistic]
    """One for most tests; otherwise one for each direction, template, state or difference."""
    warnings: list[str]
    """NIST's recommendations that the parameters break."""

    @property
    def p_values(self) -> list[float | None]:
        return [statistic.p_value for statistic in self.statistics]


def run(
    test: str | int,
    sequence: Iterable[object],
    *,
    one: object = None,
    bits: int | None = None,
    block_bits: int | None = None,
    variant: Literal["arcetri", "nist"] = "arcetri",
) -> Outcome:
    """Runs `test`, one of `TESTS` or its number, on the whole of `sequence`.

    `sequence` is bytes, of which every bit counts, top bit first; or a string, list or array of 0s
    and 1s; or of any two values, if `one` says which stands for 1. `bits` keeps only that many.
    `block_bits` is the standard's M or m. With `variant="nist"` the constants and default block
    lengths are those of NIST's release 2.1.2, and otherwise those of arcetri/sts 3.2.7.
    """
    number = _number(test)
    if variant not in ("arcetri", "nist"):
        raise RequestError(f"there is no variant `{variant}`; give `arcetri` or `nist`")
    for name, value in (("bits", bits), ("block_bits", block_bits)):
        if value is not None and not 0 <= value < 1 << 32:
            raise RequestError(f"`{name}` cannot be {value}")
    packed, length = _pack(sequence, one)
    if bits is not None and bits > length:
        raise InputError(f"the sequence has only {length:,} bits, and `bits` asks for {bits:,}")
    rows, warnings = _native.sp800_22_run(
        number, packed, length if bits is None else bits, variant == "nist", block_bits
    )
    statistics = [
        Statistic(label, p_value, value, freedom, [Count(*count) for count in counts], dict(more))
        for label, p_value, value, freedom, counts, more in rows
    ]
    return Outcome(statistics, warnings)


def _number(test: str | int) -> int:
    typed = re.sub("[-_ ]", "", str(test)).lower()
    for number, name in enumerate(TESTS, 1):
        if typed in (name.replace("-", ""), str(number)):
            return number
    raise RequestError(f"there is no test `{test}`; give one of {', '.join(TESTS)}")


def _pack(sequence: Any, one: object) -> tuple[bytes, int]:
    """The bits in bytes, top bit first, and how many there are."""
    view = as_bytes(sequence)
    if view is not None and one is None:
        return view.tobytes(), 8 * len(view)
    if isinstance(sequence, str):
        symbols: Any = "".join(sequence.split())
    elif getattr(sequence, "ndim", 1) == 1 and isinstance(sequence, Iterable):
        symbols = sequence.tolist() if hasattr(sequence, "tolist") else list(sequence)
    else:
        raise ArgumentError("give the sequence as bytes, a string, a list or a 1-D array")
    try:
        values = set(symbols)
    except TypeError:
        raise ArgumentError("the sequence must hold single values, not lists") from None
    if one is None:
        zero, one = ("0", "1") if isinstance(symbols, str) else (0, 1)
        if not values <= {zero, one}:
            raise InputError(
                "the sequence holds values other than 0 and 1; say which stands for 1 with `one`, "
                "or give packed bits as `bytes`"
            )
    elif len(values - {one}) > 1:
        raise InputError(f"the sequence holds more than one value besides {one!r}")
    digit = {value: "1" if value == one else "0" for value in values}
    digits = "".join(map(digit.__getitem__, symbols))
    padding = -len(digits) % 8
    return (int(digits or "0", 2) << padding).to_bytes((len(digits) + 7) // 8, "big"), len(digits)

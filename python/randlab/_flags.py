"""Keyword arguments as the library's options, each with its value as text."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from keyword import iskeyword
from typing import NamedTuple

from . import _native
from ._errors import ArgumentError, RequestError

# These shape when and how a process exits, and `input` is the data itself.
_WITHOUT_KEYWORD = {"strict", "exit-zero", "detach", "input"}


class Flag(NamedTuple):
    name: str
    plural: str
    repeats: bool
    takes_value: bool


def keywords(command: str) -> dict[str, Flag]:
    """The options of a command by their keywords. One that repeats also goes by its plural."""
    found = {}
    for flag in map(Flag._make, _native.flags(command)):
        if flag.name not in _WITHOUT_KEYWORD:
            keyword = flag.name.replace("-", "_") + ("_" if iskeyword(flag.name) else "")
            found[keyword] = found[flag.plural or keyword] = flag
    return found


def given(command: str, options: Mapping[str, object]) -> dict[str, object]:
    """The options that are not None. Refuses any that the command does not have."""
    known = keywords(command)
    for keyword in options:
        if keyword not in known:
            close = difflib.get_close_matches(keyword, known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise ArgumentError(f"{command}() got an unexpected keyword argument {keyword!r}{hint}")
    return {keyword: value for keyword, value in options.items() if value is not None}


def texts(command: str, options: Mapping[str, object]) -> list[tuple[str, str]]:
    known = keywords(command)
    found = []
    for keyword, value in options.items():
        flag = known[keyword]
        if flag.takes_value:
            values = _values(flag, value)
            if not values and flag.name in ("suite", "test"):
                raise RequestError(f"`{keyword}` is empty; name some, or leave it out to run all")
            found += [(flag.name, text) for text in values]
        elif isinstance(value, Iterable) or value not in (True, False):
            raise ArgumentError(f"`{keyword}` takes True or False, not {value!r}")
        elif value:
            found.append((flag.name, "true"))
    return found


def _values(flag: Flag, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={_text(item)}" for key, item in value.items()]
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return [_text(value)]
    if flag.name == "seeds" and isinstance(value, range) and value.step == 1:
        return [f"{value.start}..{value.stop - 1}"]
    if flag.name != "range":
        return [_text(item) for item in value] if flag.repeats else [_text(value)]
    if not isinstance(value, range):
        return ["..".join(map(_text, value))]
    if value.step != 1:
        raise RequestError(f"`range` must go up by 1, and {value} does not; see `step`")
    return [f"{value.start}..{value.stop - 1}"]


def _text(value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)

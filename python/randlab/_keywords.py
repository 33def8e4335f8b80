"""The keywords of `run` and `assess`, for type checkers. A test holds them to the flags.

`randlab run --help` and `randlab assess --help` say what each means. None is as if left out.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Literal, TypedDict

from ._sources import Data


class _Shared(TypedDict, total=False):
    out: str | PathLike[str] | None
    force: bool
    timeout: float | str | timedelta | None
    tools_root: str | PathLike[str] | None
    engine: Literal["auto", "builtin", "native", "both"] | None
    jobs: int | None
    bytes: float | str | None

    generator: str | None
    store: str | Sequence[str] | None

    format: str | None
    bit_width: int | None
    column: int | str | None
    skip_lines: int | None
    one: int | str | None
    word_size: int | None
    byte_order: Literal["little", "big"] | None
    signed: bool
    line_prefix: str | None
    deltas: bool
    step: float | None
    range: str | Sequence[int] | None
    keep_bits: int | str | Sequence[int] | None
    bit_order: Literal["msb", "lsb"] | None


class RunKeywords(_Shared, total=False):
    suite: str | Sequence[str] | None
    suites: str | Sequence[str] | None
    profile: str | None
    set: str | Sequence[str] | Mapping[str, object] | None
    settings: str | Sequence[str] | Mapping[str, object] | None
    test: str | Sequence[str] | None
    tests: str | Sequence[str] | None
    restart_data: bool
    for_: float | str | timedelta | None
    keep_going: bool
    seeds: str | Sequence[int] | None
    resume: bool
    verbose: bool
    executor: Literal["local", "slurm"] | None
    slurm_arg: str | Sequence[str] | None
    slurm_args: str | Sequence[str] | None


class AssessKeywords(_Shared, total=False):
    claim: float | None
    restart: Data | None
    track: Literal["non-iid", "iid"] | None
    alpha: float | str | None
    conditioner: str | Sequence[int] | None
    conditioned: Data | None
    sweep: bool

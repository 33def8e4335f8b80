from collections.abc import Callable
from pathlib import Path
from typing import Literal

from ._stream import Stream

__all__ = ["VERSION", "call", "flags", "main", "paper", "sp800_22_run", "sp800_22_tests", "table"]

_StepFields = tuple[int, Literal["bytes", "items", "permille"], int, int | None, bool]
_EventFields = tuple[
    Literal["note", "warning", "error", "status", "progress"], str, _StepFields | None
]
_StatisticFields = tuple[
    str, float | None, float, int | None, list[tuple[str, int, float]], list[tuple[str, float]]
]

VERSION: str

def flags(command: str) -> list[tuple[str, str, bool, bool]]: ...
def main(launcher: list[str], arguments: list[str]) -> int: ...
def table(folder: Path, verbose: bool) -> str: ...
def paper(folder: Path, out: Path) -> None: ...
def call(
    launcher: list[str],
    command: str,
    options: list[tuple[str, str]],
    stream: Stream | None,
    listener: Callable[[list[_EventFields]], None],
) -> tuple[str, str] | None: ...
def sp800_22_tests() -> list[str]: ...
def sp800_22_run(
    number: int, packed: bytes, bits: int, nist: bool, block_bits: int | None
) -> tuple[list[_StatisticFields], list[str]]: ...

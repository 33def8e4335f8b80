from collections.abc import Callable
from pathlib import Path
from typing import Literal

__all__ = ["VERSION", "call", "export_paper", "flags", "main", "sp800_22_run", "sp800_22_tests"]

_StepFields = tuple[int, Literal["bytes", "items", "permille"], int, int | None, bool]
_EventFields = tuple[
    Literal["note", "warning", "error", "status", "progress"], str, _StepFields | None
]
_StatisticFields = tuple[
    str, float | None, float, int | None, list[tuple[str, int, float]], list[tuple[str, float]]
]

VERSION: str

def flags(command: str) -> list[tuple[str, str | None, bool]]: ...
def main(program: list[str], arguments: list[str]) -> int: ...
def export_paper(folder: Path, out: Path) -> None: ...
def call(
    program: list[str],
    command: str,
    flags: list[str],
    source: tuple[str, int | None, Callable[[int], bytes]] | None,
    folder: Path,
    listener: Callable[[list[_EventFields]], None],
) -> str: ...
def sp800_22_tests() -> list[str]: ...
def sp800_22_run(
    number: int, packed: bytes, bits: int, nist: bool, block_bits: int | None
) -> tuple[list[_StatisticFields], list[str]]: ...

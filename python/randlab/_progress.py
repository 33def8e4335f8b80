"""Notes, warnings and progress while the work goes on."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# Work that ends sooner shows no progress, and the line is drawn no more often.
_REDRAW_SECONDS = 0.5


@dataclass(frozen=True)
class Step:
    """How far one step of the work has come. Several may be under way at once."""

    id: int
    unit: Literal["bytes", "items", "permille"]
    done: int
    total: int | None
    finished: bool


@dataclass(frozen=True)
class Event:
    """Something that happened during a run. `status` is progress in words, for a log."""

    kind: Literal["note", "warning", "error", "status", "progress"]
    text: str
    step: Step | None = None


class Display:
    """Shows events on stderr as the command does, with one line for progress."""

    def __init__(self) -> None:
        in_notebook = type(sys.stderr).__module__.startswith(("ipykernel", "google.colab"))
        self._can_redraw = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
        self._steps: dict[int, str] = {}
        self._started = self._drawn = time.monotonic()
        self._width = 0

    def show(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.step is None:
                self._say(event)
            elif event.step.finished:
                self._steps.pop(event.step.id, None)
            else:
                self._steps[event.step.id] = _describe(event.text, event.step)
        now = time.monotonic()
        if self._can_redraw and now - self._drawn >= _REDRAW_SECONDS:
            self._drawn = now
            self._draw(f"{now - self._started:.0f} s  {', '.join(self._steps.values())}")

    def clear(self) -> None:
        if self._width:
            _write(f"\r{' ' * self._width}\r")
            self._width = 0

    def _say(self, event: Event) -> None:
        if event.kind != "status" or not self._can_redraw:
            self.clear()
            label = f"{event.kind}: " if event.kind in ("warning", "error") else ""
            _write(f"{label}{_printable(event.text)}\n")

    def _draw(self, line: str) -> None:
        line = _printable(line)[: shutil.get_terminal_size().columns - 1]
        _write(f"\r{line:<{self._width}}")
        self._width = len(line)


def _describe(label: str, step: Step) -> str:
    if step.unit == "bytes":
        total = f" of {step.total / 1e6:,.0f}" if step.total else ""
        return f"{label} {step.done / 1e6:,.0f}{total} MB"
    if not step.total:
        return label
    if step.unit == "items":
        return f"{label} {step.done} of {step.total}"
    return f"{label} {step.done / step.total:.0%}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _write(text: str) -> None:
    if sys.stderr is not None:
        sys.stderr.write(text)
        sys.stderr.flush()

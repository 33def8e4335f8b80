"""Times `randlab.run` on a 100 MB array against the command on the same array as a file.

    pip install . numpy && python dev/benches/arrays.py [COMMAND]

COMMAND is the binary to compare with, by default the one that the wheel installed. The array may
cost at most 1.2 times its `.npy` file, and `bytes` as much against the raw file.
"""

from __future__ import annotations

import functools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy

import randlab

BYTES = 100_000_000
TARGET = 1.2
ROUNDS = 3
SUITES = ("deep", "nist-sts")


def by_command(command: str, path: Path, suite: str) -> Any:
    flags = ["--suite", suite, "--engine", "builtin", "--json", "--force"]
    words = [command, "run", str(path), *flags, "--out", str(path.with_name("out"))]
    return json.loads(subprocess.run(words, capture_output=True, check=False).stdout)


def by_package(data: Any, suite: str) -> Any:
    return randlab.run(data, suites=suite, engine="builtin", progress=False).summary


def best_times(*ways: Callable[[], Any]) -> list[float]:
    """The least elapsed time of each way. They take turns, and must test the same bits."""
    times: list[list[float]] = [[] for _ in ways]
    found = set()
    for _ in range(ROUNDS):
        for way, taken in zip(ways, times):
            start = time.perf_counter()
            summary = way()
            taken.append(time.perf_counter() - start)
            found.add((summary["input"]["sha256"], summary["verdict"]))
    if len(found) != 1:
        sys.exit(f"the results differ: {found}")
    return [min(taken) for taken in times]


def main() -> int:
    command = sys.argv[1] if len(sys.argv) > 1 else str(Path(sys.executable).with_name("randlab"))
    raw = numpy.random.default_rng(1).bytes(BYTES)
    ratios = []
    print(f"{'data':8}{'suite':10}{'command':>9}{'package':>9}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("uint8", "uint64", "bytes"):
            path = Path(folder, "capture")
            data = raw if kind == "bytes" else numpy.frombuffer(raw, kind)
            with path.open("wb") as file:
                if isinstance(data, bytes):
                    file.write(data)
                else:
                    numpy.save(file, data)
            for suite in SUITES:
                theirs, ours = best_times(
                    functools.partial(by_command, command, path, suite),
                    functools.partial(by_package, data, suite),
                )
                ratios.append(ours / theirs)
                print(f"{kind:8}{suite:10}{theirs:7.2f} s{ours:7.2f} s{ratios[-1]:7.2f}")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())

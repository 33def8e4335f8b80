"""`run`, `assess` and `extract`."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _flags, _folder, _laws, _native, _sources
from ._errors import ArgumentError, RequestError
from ._progress import Display, Event, Step
from ._results import Assessment, Extraction, Result
from ._stream import PIECE, Options, is_numpy

if TYPE_CHECKING:
    from ._native import _EventFields

# The words that start the command, which Slurm needs for its tasks.
PROGRAM = [sys.executable, str(Path(__file__).with_name("__main__.py").absolute())]

# The restarts and the samples of each (SP 800-90B, 3.1.4.1).
_RESTART_SHAPE = (1000, 1000)


def run(
    data: _sources.Data | None = None,
    *,
    progress: bool | Callable[[Event], object] = True,
    verbose: bool = False,
    **options: object,
) -> Result:
    """Tests whether anything tells `data` from random, as `randlab run` does.

    `data` is bytes, a path, a file object, a list of 0s and 1s or an array; or as a live source a
    NumPy `Generator` or `BitGenerator`, a `random.Random` or a callable. A folder or a list of
    paths makes a study.

    `options` are the command's flags: `suites=["deep"]`, `bytes="1GiB"`, `bit_width=4`,
    `settings={"nist-sts.streams": 100}`. Nothing is left on disk unless `out` names a folder.

    `progress` shows notes, warnings and progress on stderr. It may also be False, or a function
    that is given each `Event`.
    """
    return Result(*_call("run", data, options, progress, verbose))


def assess(
    data: _sources.Data | None = None,
    *,
    progress: bool | Callable[[Event], object] = True,
    **options: object,
) -> Assessment:
    """Estimates the min-entropy of raw samples by SP 800-90B, as `randlab assess` does.

    `data` and `progress` are as for `run`, and `options` are the command's flags: `bit_width=4`,
    `claim=2.0`. `restart` and `conditioned` take data in memory as well as paths.
    """
    return Assessment(*_call("assess", data, options, progress))


def extract(
    data: _sources.Data | None = None,
    *,
    progress: bool | Callable[[Event], object] = True,
    **options: object,
) -> Extraction:
    """Hashes raw samples into uniform bits, as `randlab extract` does.

    `data` and `progress` are as for `run`. `claim`, `seed_file` and `out` must be given, and `out`
    is written only if the verdict is "pass".
    """
    files, text = _call("extract", data, options, progress)
    return Extraction(files[Extraction.FILE], text)


def _call(
    command: str,
    data: object,
    keywords: Mapping[str, object],
    progress: bool | Callable[[Event], object],
    verbose: bool = False,
) -> tuple[_folder.Files, str]:
    options = _flags.given(command, keywords)
    data = _laws.resolve(data, options)
    paths = [] if data is None else _sources.paths(data)
    stream = _sources.stream(data, options) if paths is None else None
    if stream and stream.word_size and "keep_bits" in options:
        options.setdefault("word_size", stream.word_size)
    if "out" not in options and options.get("resume"):
        raise RequestError("`resume` needs an `out` folder, which outlasts the call")
    if "out" not in options and options.get("executor") == "slurm":
        raise RequestError("Slurm needs an `out` folder on a shared file system")
    display = Display()

    def listen(fields: list[_EventFields]) -> None:
        events = [Event(kind, text, step and Step(*step)) for kind, text, step in fields]
        if callable(progress):
            for event in events:
                progress(event)
        elif progress:
            display.show(events)

    with tempfile.TemporaryDirectory(prefix="randlab-") as temporary:
        scratch = Path(temporary)
        for keyword, decoding in (("restart", options), ("conditioned", {})):
            if keyword in options:
                options[keyword] = _as_path(options[keyword], decoding, scratch / keyword)
        if command != "extract":
            options.setdefault("out", scratch / "results")
        texts = [("input", path) for path in paths or []] + _flags.texts(command, options)
        try:
            found = _native.call(PROGRAM, command, texts, stream, listen)
        finally:
            display.clear()
        if found:
            return {Extraction.FILE: found[0].encode()}, found[1]
        out: Any = options["out"]
        folder = Path(os.fsdecode(out))
        return _folder.read(folder, command), _native.table(folder, verbose)


def _as_path(data: Any, options: Options, path: Path) -> object:
    """The further data sets of an assessment are read from files, and take a megabyte or so."""
    if isinstance(data, (str, os.PathLike)):
        return data
    if is_numpy(data, "ndarray") and data.shape == _RESTART_SHAPE:
        data = data.ravel()
    stream = _sources.stream(data, options)
    if stream.length is None:
        raise ArgumentError(f"`{path.name}` takes a path or data in memory, not a live source")
    with path.open("wb") as file:
        file.writelines(iter(lambda: stream.read(PIECE), b""))
    return path

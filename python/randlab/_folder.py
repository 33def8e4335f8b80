"""The files of a result, held in memory so that they outlive the folder that they were made in."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from ._errors import OutputError

# A file's content by its path within the folder.
Files = dict[str, bytes]

# The files whose presence says that the others are whole.
_MARKERS = ("manifest.json", "study.json", "assessment.json")

_STUDY = ("study-plan.json", "study.json", "study.csv", "study.html")
_SUBMISSION = ("SHA256SUMS", "registration.json", "results.csv", "uploads.json")
_ASSESSMENT = ("assessment.json", "report.html", "pictures.json")


def read(folder: Path, command: str) -> Files:
    """The files that `command` wrote in `folder`. The user may keep others there."""
    paths = _of_assessment(folder) if command == "assess" else _of_study(folder) or _of_run(folder)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _of_run(folder: Path) -> list[Path]:
    listed = _field(folder / "summary.json", "artifacts")
    if listed is None:
        return []
    tasks = sorted(folder.glob("tasks/**/*.json"))
    return _within(folder, [*listed, "plan.json"]) + tasks


def _of_study(folder: Path) -> list[Path]:
    runs = _field(folder / "study.json", "runs")
    if runs is None:
        return []
    inner = [path for run in runs for path in _of_run(folder / Path(run["name"]).name)]
    return inner + _within(folder, _STUDY)


def _of_assessment(folder: Path) -> list[Path]:
    data_sets = _field(folder / "assessment.json", "submission")
    if data_sets is None:
        return []
    submission = [*_SUBMISSION, *(data_set["file"] for data_set in data_sets)]
    return _within(folder / "submission", submission) + _within(folder, _ASSESSMENT)


def _field(path: Path, name: str) -> Any:
    return json.loads(path.read_bytes())[name] if path.exists() else None


def _within(folder: Path, names: Iterable[str]) -> list[Path]:
    """Those of `names` that exist. A name that leads out of the folder is none of randlab's."""
    inside = [name for name in names if not {"/", ".."} & set(PurePosixPath(name).parts)]
    return [folder / name for name in inside if (folder / name).is_file()]


def write(files: Files, folder: Path, force: bool) -> None:
    try:
        taken = [name for name in (*_MARKERS, *files) if (folder / name).exists()]
        if taken and not force:
            raise OutputError(
                f"`{folder}` already holds `{taken[0]}`; use `force=True` to replace the earlier "
                "results, or choose another folder"
            )
        earlier = {*_of_run(folder), *_of_study(folder), *_of_assessment(folder)} if force else ()
        for path in sorted(earlier, key=lambda path: path.name not in _MARKERS):
            path.unlink()
        for name in sorted(files, key=lambda name: (name in _MARKERS, name.endswith(_MARKERS))):
            _write_whole(folder / name, files[name])
    except OutputError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise OutputError(f"cannot save the results in `{folder}`: {error}") from error


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

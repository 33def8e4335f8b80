"""What `run` and `assess` return."""

from __future__ import annotations

import html
import json
import os
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from . import _folder, _native

Verdict = Literal["pass", "suspect", "fail", "inconclusive"]


class _Report:
    def __init__(self, files: _folder.Files, summary: str, page: str, text: str) -> None:
        self._files, self._page, self._text = files, page, text
        self.summary: dict[str, Any] = json.loads(files[summary])
        """What `--json` prints: `summary.json`, `study.json` or `assessment.json`."""
        self.verdict: Verdict = self.summary["verdict"]
        self.headline: str = self.summary.get("judgement", self.summary)["headline"]
        """The reason for the verdict, in a sentence or two."""

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> Path:
        """Writes the report and the other files, as `--out` does, and returns the folder.

        Earlier results there are replaced only with `force`. Other files are left alone.
        """
        _folder.write(self._files, Path(folder), force)
        return Path(folder)

    def save_paper(self, folder: str | os.PathLike[str]) -> Path:
        """Writes the tables, figures and methods for a paper, and returns the folder.

        It must be new or empty, or hold an earlier export, which is replaced.
        """
        with tempfile.TemporaryDirectory(prefix="randlab-") as temporary:
            _native.paper(self.save(temporary), Path(folder))
        return Path(folder)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<randlab.{type(self).__name__} {self.verdict}: {self.headline}>"

    def _repr_html_(self) -> str:
        # The frame keeps the report's styles out of the notebook, and the base keeps its links in.
        page = self._files[self._page].decode()
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f"<p><b>{self.verdict}</b>: {html.escape(self.headline)}</p>"
            f'<iframe sandbox title="randlab report" srcdoc="{html.escape(page)}" '
            'style="width:100%;height:44em;border:1px solid #8886;resize:vertical"></iframe>'
        )


class Result(_Report):
    """A finished run, or a study of several inputs. Printed, it is what the command prints."""

    def __init__(self, files: _folder.Files, text: str) -> None:
        self._is_study = "study.json" in files
        names = ("study.json", "study.html") if self._is_study else ("summary.json", "report.html")
        super().__init__(files, *names, text)

    @cached_property
    def metrics(self) -> list[dict[str, Any]]:
        """The rows of `summary.csv`: suite, engine, name, value, p_value, passed and details.

        In a study each row also names its `input`. `passed` is by the suite's own rule, which a
        sound source often fails, so rely on the verdict.
        """
        if not self._is_study:
            return self._rows("manifest.json")
        return [
            {"input": run["input"], **row}
            for run in self.summary["runs"]
            if run["alone"] is not None
            for row in self._rows(f"{run['name']}/manifest.json")
        ]

    def _rows(self, manifest: str) -> list[dict[str, Any]]:
        return [
            {"suite": result["suite"], "engine": result["engine"]["kind"], **metric}
            for result in json.loads(self._files[manifest])["results"]
            for metric in result["metrics"]
        ]


class Assessment(_Report):
    """What SP 800-90B says of a noise source. Printed, it is what the command prints."""

    def __init__(self, files: _folder.Files, text: str) -> None:
        super().__init__(files, "assessment.json", "report.html", text)
        self.min_entropy: float | None = self.summary["min_entropy"]
        """The worst capture's, in bits a sample. None if the samples were too few for any."""
        self.metrics: list[dict[str, Any]] = [
            {
                "capture": capture["name"],
                "estimator": estimate["label"],
                "min_entropy": estimate["bits_per_sample"],
                "decisive": estimate["decisive"],
            }
            for capture in self.summary["captures"]
            for estimate in capture["estimates"]
        ]
        """A row for each estimator on the worst block of each capture."""


class Extraction:
    """What came of `extract`. Printed, it is the verdict with its reasons."""

    FILE = "extraction.json"

    def __init__(self, summary: bytes, text: str) -> None:
        self.summary: dict[str, Any] = json.loads(summary)
        """What `randlab extract --json` prints."""
        self.verdict: str = self.summary["verdict"]
        """Only with "pass" has the output been written."""
        self.output_bytes: int = self.summary["output_bytes"]
        self._text = text

    def __repr__(self) -> str:
        return self._text

#!/usr/bin/env python3
"""compare.py LINUX_ARCHIVE ARCHIVE [CASE...]

Unpacks an archive for Windows or ARM, runs it under Wine or qemu, and requires the verdicts,
findings, p-values and other figures that the archive for this machine gives.
"""

from __future__ import annotations

import base64
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

TOLERANCE = 1e-9
ROOT = Path(__file__).resolve().parents[2]
MINGW = "x86_64-w64-mingw32-gcc"
GENERATOR = Path(__file__).with_name("generator.c")
RESULTS = ["manifest.json", "assessment.json"]
EXACT = {"verdict", "status", "passed", "findings", "sha256", "failed_at_bytes", "artifacts"}


@dataclass(frozen=True)
class System:
    launcher: list[str]
    binary: Path
    generator: Path
    folder: Path
    # A folder for Windows' PATH.
    programs: Path | None = None

    @property
    def is_windows(self) -> bool:
        return self.binary.suffix == ".exe"

    def path(self, path: Path) -> str:
        return "Z:" + str(path).replace("/", "\\") if self.is_windows else str(path)

    def generate(self, words: str) -> list[str]:
        return ["--generator", f'"{self.path(self.generator)}" {words}']

    def start(self, *words: str, stdin: IO[bytes] | None = None) -> subprocess.Popen[str]:
        # No native engine is found, though Wine's own script needs its tools.
        path = os.environ["PATH"] if self.is_windows else ""
        variables = {"PATH": path, "RANDLAB_DATA_DIR": self.path(self.folder / "data")}
        if self.programs:
            variables["WINEPATH"] = self.path(self.programs)
        return subprocess.Popen(
            [*self.launcher, self.binary, *words],
            cwd=self.folder,
            env={**os.environ, **variables},
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, code: int, *words: str, stdin: IO[bytes] | None = None) -> str:
        return finish(self.start(*words, stdin=stdin), code)

    def write(self, name: str, data: bytes) -> str:
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(data)
        return self.path(file)

    def start_held(self) -> subprocess.Popen[str]:
        """A run whose generator has stopped halfway."""
        self.write("hold", b"")
        child = self.start("run", *self.generate("held"), "--suite=deep", "--bytes=8MiB", "--out=o")
        while not (self.folder / "waiting").exists():
            assert child.poll() is None, finish(child, 0)
            time.sleep(0.1)
        return child

    def require_no_generator(self) -> None:
        time.sleep(2)
        (self.folder / "waiting").unlink()
        time.sleep(2)
        is_alive = (self.folder / "waiting").exists()
        (self.folder / "hold").unlink()
        assert not is_alive, "the generator outlived randlab"


def finish(child: subprocess.Popen[str], code: int) -> str:
    output, _ = child.communicate()
    assert child.returncode == code, f"{child.args!r} gave {child.returncode}:\n{output}"
    return output


def noise(count: int, seed: int = 1) -> bytes:
    return hashlib.shake_128(bytes([seed])).digest(count)


def example(system: System) -> None:
    system.run(0, "example-run", "--out=o")


def file(system: System) -> None:
    system.run(0, "run", system.write("Größe 熵/a b.bin", noise(2_500_000)), "--out=結果 1")


def pipe(system: System) -> None:
    with subprocess.Popen(
        [system.generator.with_suffix(""), "weak"], stdout=subprocess.PIPE
    ) as generator:
        system.run(1, "run", "--suite=deep", "--out=piped", stdin=generator.stdout)
        generator.kill()
    system.run(1, "run", *system.generate("weak"), "--suite=deep", "--out=started")


def resume(system: System) -> None:
    child = system.start_held()
    assert "another randlab" in system.run(2, "run", "--resume", "--out=o")
    child.send_signal(signal.SIGINT)
    finish(child, 130)
    system.require_no_generator()
    # From elsewhere, the generator has to be started in its own directory.
    (system.folder / "elsewhere").mkdir()
    elsewhere = replace(system, folder=system.folder / "elsewhere")
    elsewhere.run(0, "run", "--resume", "--out=../o")


def killed(system: System) -> None:
    child = system.start_held()
    child.kill()
    child.wait()
    system.require_no_generator()
    system.run(0, "run", "--resume", "--out=o")


def assessment(system: System) -> None:
    system.write("noise.bin", bytes(min(byte, 200) % 16 for byte in noise(1_000_000)))
    system.run(
        1, "assess", "noise.bin", "--format=samples", "--bit-width=4", "--claim=3", "--out=o"
    )


def values(system: System) -> None:
    """They seed the generator, so a value that the shell has altered gives other data."""
    odd = r"v=a b,%PATH%,x&y|z^,(<$q>) !,dir\,'"
    command = system.generate("good {v} {v}")
    system.run(0, "run", *command, "--vary", odd, "--suite=ent", "--bytes=64KiB", "--out=o")


def texts(system: System) -> None:
    data = noise(100_000)
    forms = {"hex": data.hex(" ", 5).encode(), "base64": base64.encodebytes(data)}
    for name, text in forms.items():
        system.run(0, "run", system.write(f"{name}.txt", text), "--suite=ent", f"--out={name}")
    rolls = "".join(f"{1 + byte % 6}\r\n" for byte in data if byte < 252)
    system.write("rolls.txt", rolls.encode())
    system.run(0, "run", "rolls.txt", "--suite=deep", "--range=1..6", "--out=rolls")


def streams(system: System) -> None:
    """Seeds that differ by one make related streams."""
    command = system.generate("good {seed}")
    system.run(1, "run", *command, "--seeds=1..4", "--suite=deep", "--bytes=64KiB", "--out=o")


def text_mode(system: System) -> None:
    for words in [["--suite=deep"], ["--profile=quick"]]:
        said = system.run(1, "run", *system.generate("text"), *words, "--out=o", "--force")
        assert "written in text mode" in said, said


def refusals(system: System) -> None:
    assert "WSL" in system.run(2, "deps", "install")
    data = system.write("data.bin", noise(20_000))
    assert "WSL" in system.run(2, "run", data, "--executor=slurm")


def stores(system: System) -> None:
    data = system.write("data.bin", noise(20_000))
    for name in ["con", "COM1.x", "Lab", "熵"]:
        system.run(0, "load", data, "--name", name)
        system.run(0, "load", data, "--name", name, "--overwrite")
        system.run(0, "run", "--store", name, "--suite=ent", f"--out=of-{name}")
        system.run(0, "report", name)
    assert "only in case" in system.run(2, "load", data, "--name=lab", "--overwrite")


def study_names(system: System) -> None:
    names = ["-aux.bin", "a/x.bin", "b/X.bin", "dot..bin"]
    inputs = [system.write(name, noise(20_000, seed)) for seed, name in enumerate(names)]
    system.run(0, "run", *inputs, "--suite=ent", "--out=study")
    runs = {it.parent.name for it in system.folder.glob("study/*/manifest.json")}
    assert runs == {"_aux", "a-x", "b-X", "dot._"}, runs
    varied = [*system.generate("good {v}"), "--vary=v=nul,NUL,a,A", "--bytes=64KiB"]
    system.run(0, "run", *varied, "--suite=ent", "--out=varied")
    assert len(list(system.folder.glob("varied/*/manifest.json"))) == 4


def native_engine(system: System) -> None:
    """Debian's source of `ent`, built for Windows, gives the figures of the built-in engine."""
    [source] = (ROOT / "target/debian-sources").glob("ent_*.orig.tar.gz")
    shutil.unpack_archive(source, system.folder)
    [code] = system.folder.glob("ent-*")
    subprocess.check_call([MINGW, "-w", *code.glob("*.c"), "-o", code / "ent.exe"])
    system = replace(system, programs=code)
    data, figures = system.write("data.bin", noise(200_000)), []
    for engine in ["native", "builtin"]:
        system.run(0, "run", data, "--suite=ent", "--engine", engine, "--out", engine)
        [result] = json.loads((system.folder / engine / "manifest.json").read_bytes())["results"]
        assert result["engine"]["kind"] == engine, result
        figures.append({it["name"]: round(it["value"], 6) for it in result["metrics"]})
    assert figures[0] == figures[1] != {}, figures


Case = Callable[[System], None]
COMPARED: list[Case] = [example, file, pipe, resume, killed, assessment, values, texts, streams]
WINDOWS_ALONE: list[Case] = [text_mode, refusals, stores, study_names, native_engine]


def facts(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """What must agree in a result, each with its place."""
    items = enumerate(value) if isinstance(value, list) else value.items()
    for key, inner in items:
        if key in EXACT or (isinstance(inner, float) and key != "seconds"):
            yield f"{place}/{key}", inner
        elif isinstance(inner, (list, dict)):
            label = inner.get("name", key) if isinstance(inner, dict) else key
            yield from facts(inner, f"{place}/{key}:{label}")


def outcome(case: Case, system: System) -> dict[str, Any]:
    system.folder.mkdir()
    case(system)
    files = [it for name in RESULTS for it in system.folder.rglob(name)]
    found: dict[str, Any] = {}
    for it in files:
        result = json.loads(it.read_bytes())
        # A run of a study is known by its data, since the name of its folder may differ.
        name = result["input"]["sha256"] if case is values else str(it.relative_to(system.folder))
        found.update(facts(result, name))
    shutil.rmtree(system.folder)
    return found


def compare(expected: dict[str, Any], found: dict[str, Any]) -> str:
    assert expected, "there are no results"
    assert expected.keys() == found.keys(), sorted(expected.keys() ^ found.keys())
    figures = {at: it for at, it in expected.items() if isinstance(it, float)}
    gaps = {at: abs(it - found[at]) / max(1, abs(it)) for at, it in figures.items()}
    differing = [
        f"{at}: {found[at]}, not {it}"
        for at, it in expected.items()
        if (gaps[at] > TOLERANCE if at in gaps else it != found[at])
    ]
    assert not differing, "\n".join(differing)
    return f"{len(gaps)} figures agree to {max(gaps.values(), default=0):.1g}"


def unpack(archive: str, folder: Path) -> Path:
    shutil.unpack_archive(archive, folder)
    [binary] = [it for it in folder.glob("*/randlab*") if it.is_file()]
    return binary


@contextmanager
def wine_kept_running() -> Iterator[None]:
    """Wine takes seconds to start, and stops with its last program."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["wine", "cmd"], stdin=pipe, stdout=pipe) as prompt:
        assert prompt.stdout is not None
        assert prompt.stdout.read(1), "Wine did not start"
        yield


def main(reference: str, archive: str, *chosen: str) -> None:
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        work = Path(name)
        generator = work / "my rng"
        subprocess.check_call(["cc", "-O2", GENERATOR, "-o", generator])
        here = System([], unpack(reference, work / "here"), generator, work / "a & b %TEMP%")
        there = replace(here, binary=unpack(archive, work / "there"))
        if there.is_windows:
            there = replace(there, launcher=["wine"], generator=generator.with_suffix(".exe"))
            subprocess.check_call([MINGW, "-O2", GENERATOR, "-o", there.generator])
            stack.enter_context(wine_kept_running())
        else:
            there = replace(there, launcher=[shutil.which("qemu-aarch64") or "qemu-aarch64"])
        cases = {it.__name__: it for it in COMPARED + WINDOWS_ALONE * there.is_windows}
        for case in [cases[it] for it in chosen or cases]:
            found = outcome(case, there)
            said = compare(outcome(case, here), found) if case in COMPARED else "as expected"
            print(f"{case.__name__}: {said}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

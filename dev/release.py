#!/usr/bin/env python3
"""Builds the release archives and the wheel into dist/, with their checksums.

`.ci/other-toolchain dev/release.py` builds all that Linux on x86-64 can. Cargo must be able to run
what it builds, since the completions come from the binary.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WHEEL = "wheel"
USUAL = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-pc-windows-gnu", WHEEL]
COMPLETIONS = {
    "bash": "randlab.bash",
    "zsh": "_randlab",
    "fish": "randlab.fish",
    "powershell": "randlab.ps1",
}
LICENCE = re.compile(r"licen[cs]e|copying|notice|copyright", re.IGNORECASE)


def cargo(*arguments: str) -> str:
    command = ["cargo", arguments[0], "--locked", *arguments[1:]]
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def third_party_licences(target: str, packages: list[dict[str, Any]]) -> str:
    """The terms of each crate in the binary, and of the C libraries that they carry."""
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = []
    texts: dict[str, list[str]] = {}
    for package in packages:
        name = (package["name"], "v" + package["version"])
        if not package["source"] or name not in linked:
            continue
        crates.append(f"{' '.join(name)}: {package['license']}\n")
        for file in sorted(Path(package["manifest_path"]).parent.rglob("*")):
            if file.is_file() and LICENCE.match(file.name) and file.suffix != ".rs":
                text = file.read_text("utf-8", errors="replace")
                texts.setdefault(text, []).append(f"{name[0]} ({file.name})")
    terms = [f"\n{'=' * 79}\n{', '.join(users)}\n\n{text}" for text, users in texts.items()]
    return "".join(crates + terms)


def build_archive(target: str, profile: str, out: Path, work: Path) -> None:
    metadata = json.loads(cargo("metadata", "--format-version", "1"))
    version = next(it["version"] for it in metadata["packages"] if it["name"] == "randlab")
    folder = work / f"randlab-{version}-{target}"
    (folder / "completions").mkdir(parents=True)

    chosen = ["--bin", "randlab", "--target", target, "--profile", profile]
    messages = cargo("build", *chosen, "--message-format", "json-render-diagnostics")
    [binary] = filter(None, (json.loads(it).get("executable") for it in messages.splitlines()))
    shutil.copy(binary, folder)
    for shell, name in COMPLETIONS.items():
        script = cargo("run", "--quiet", *chosen, "--", "completions", shell)
        (folder / "completions" / name).write_bytes(script.encode())
    for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]:
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    licences = third_party_licences(target, metadata["packages"])
    (folder / "THIRD-PARTY-LICENSES.txt").write_bytes(licences.encode())
    kind = "zip" if "windows" in target else "gztar"
    shutil.make_archive(str(out / folder.name), kind, work, folder.name)


def build_wheel(profile: str, out: Path, work: Path) -> None:
    venv.create(work, with_pip=True)
    programs = work / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.check_call([programs / "pip", "install", "--quiet", "maturin>=1.9.4,<2"])
    # With the target named, the wheel shares its compiled crates with the archive.
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], encoding="utf-8").strip()
    build = ["build", "--target", host, "--profile", profile, "--out", str(out)]
    subprocess.check_call([programs / "maturin", *build], cwd=ROOT)


def write_checksums(out: Path) -> None:
    files = sorted(out.glob("randlab-*"))
    lines = [f"{hashlib.sha256(it.read_bytes()).hexdigest()}  {it.name}\n" for it in files]
    (out / "SHA256SUMS").write_bytes("".join(lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=USUAL, help="Rust targets, or `wheel`")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("CARGO_PROFILE_RELEASE_STRIP", "true")
    for target in arguments.targets:
        with tempfile.TemporaryDirectory() as work:
            if target == WHEEL:
                build_wheel(arguments.profile, out, Path(work))
            else:
                build_archive(target, arguments.profile, out, Path(work))
    write_checksums(out)


if __name__ == "__main__":
    main()

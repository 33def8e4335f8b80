import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def private_folder(tmp_path, monkeypatch):
    """Each test has its own working folder, stores and temporary files, and no native engines."""
    for name in ("work", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("RANDLAB_ENGINE", "builtin")
    monkeypatch.setenv("RANDLAB_DATA_DIR", str(tmp_path / "data"))
    yield
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.fixture
def program():
    return str(Path(sys.executable).with_name("randlab"))


@pytest.fixture
def command(program):
    def run(line, **more):
        return subprocess.run([program, *line.split()], capture_output=True, text=True, **more)

    return run


@pytest.fixture
def printed(command):
    """The JSON that a command prints."""
    return lambda line: json.loads(command(f"{line} --json --force --out printed").stdout)


@pytest.fixture
def data():
    return np.random.default_rng(7).bytes(20_000)

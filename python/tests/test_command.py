"""The command that the wheel installs behaves as the binary does."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import randlab


def test_exit_codes_and_output(command, data):
    Path("good.bin").write_bytes(data)
    Path("bad.bin").write_bytes(bytes(len(data)))
    lines = ["good.bin", "bad.bin", "missing.bin", "good.bin --bytes 1GB", "--no-such-flag"]
    assert [command(f"run --suite ent {line}").returncode for line in lines] == [0, 1, 2, 3, 2]
    assert command("--version").stdout == f"randlab {randlab.__version__}\n"
    assert "Usage: randlab <COMMAND>" in command("--help").stdout
    assert command("run --suite ent --out out", input=data.hex()).returncode == 0
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert manifest["command"] == ["randlab", "run", "--suite", "ent", "--out", "out"]


def test_a_name_that_is_not_text_and_python_dash_m(data):
    Path(os.fsdecode(b"\xff.bin")).write_bytes(data)
    subprocess.run([sys.executable, "-m", "randlab", "run", b"\xff.bin", "--suite=ent"], check=True)
    assert randlab.run(os.fsdecode(b"\xff.bin"), suites="ent").verdict == "pass"


def test_completion(command):
    assert "RANDLAB_COMPLETE" in command("completions bash").stdout
    asking = {**os.environ, "RANDLAB_COMPLETE": "fish"}
    assert command("-- randlab run --suite dee", env=asking).stdout.startswith("deep\t")


def test_example_run(command):
    assert command("example-run").returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_results_and_exits_with_130(stop, program):
    words = [program, "run", "/dev/urandom", "--suite=deep", "--bytes=1TB", "--out=out"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as child:
        while not Path("out/plan.json").exists() and child.poll() is None:
            time.sleep(0.01)
        child.send_signal(stop)
        stderr = child.communicate()[1]
    assert (child.returncode, "Traceback" in stderr) == (130, False)
    assert json.loads(Path("out/summary.json").read_text())["interrupted"]


def test_a_slurm_task_starts_the_package_again(command, data, monkeypatch):
    """This `sbatch` runs the one task at once, and this `squeue` has forgotten it."""
    scripts = {
        "sbatch": """for word; do case $word in --wrap=*) script=${word#--wrap=};; esac; done
            cd / && SLURM_ARRAY_TASK_ID=0 sh -c "$script" >&2 && echo 7""",
        "squeue": "echo 'Invalid job id' >&2; exit 1",
        "scancel": "",
        "scontrol": "",
    }
    Path("bin").mkdir()
    for name, script in scripts.items():
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:/usr/bin:/bin")
    Path("data.bin").write_bytes(data)
    assert command("run data.bin --suite ent --executor slurm").returncode == 0
    assert randlab.run(data, suites="ent", executor="slurm", out="out").verdict == "pass"
    with pytest.raises(randlab.RequestError, match="shared file system"):
        randlab.run(data, executor="slurm")

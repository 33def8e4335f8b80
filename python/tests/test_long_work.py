"""Progress, other threads and Ctrl-C."""

import io
import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import randlab


@pytest.fixture(autouse=True)
def _ctrl_c():
    # A shell's background job starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_events_reach_a_function_which_can_stop_the_work(data):
    events = []
    randlab.run(data.hex().encode(), suites="ent", progress=events.append)
    assert any(event.kind == "note" and "`hex`" in event.text for event in events)
    steps = [event.step for event in events if event.kind == "progress"]
    assert {step.id for step in steps} == {step.id for step in steps if step.finished} != set()
    with pytest.raises(ZeroDivisionError):
        randlab.run(np.random.default_rng(1), suites="deep", bytes="1TB", progress=lambda _: 1 / 0)


def test_warnings_go_to_stderr_unless_silenced(capfd):
    narrow = np.arange(5000) % 2
    randlab.run(narrow, suites="ent", progress=False)
    assert capfd.readouterr() == ("", "")
    randlab.run(narrow, suites="ent")
    out, err = capfd.readouterr()
    assert (out, "warning: " in err, "npy" in err) == ("", True, False)


def test_a_terminal_gets_one_line_that_is_cleared(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr("randlab._progress._REDRAW_SECONDS", 0)
    randlab.run(np.random.default_rng(1), suites="deep", for_=1)
    assert "deep" in terminal.getvalue()
    assert terminal.getvalue().endswith(" \r")


@pytest.mark.parametrize("is_read_by_python", [False, True])
def test_another_thread_runs_meanwhile_and_ctrl_c_interrupts(is_read_by_python):
    """The other thread waits for the work to begin, so it needs the GIL while that goes on."""

    def interrupt():
        while not Path("out/plan.json").exists():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    source = np.random.default_rng(1) if is_read_by_python else "/dev/urandom"
    with pytest.raises(KeyboardInterrupt):
        randlab.run(source, suites="deep", bytes="1TB", out="out", progress=False)
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["interrupted"], summary["verdict"]) == (True, "inconclusive")


def test_ctrl_c_interrupts_a_silent_pipe():
    reader, writer = os.pipe()
    main = threading.main_thread().ident
    with open(reader, "rb") as pipe, open(writer, "wb"), pytest.raises(KeyboardInterrupt):  # noqa: PT012
        threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGINT)).start()
        randlab.run(pipe)

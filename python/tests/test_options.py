"""Keywords are the command's flags, and its messages are the exceptions'."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

import randlab
from randlab import _flags


@pytest.mark.parametrize("name", ["run", "assess"])
def test_the_keywords_are_the_flags_in_the_help(name, command):
    keywords = _flags.keywords(name)
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(f"{name} --help").stdout, re.M))
    left_out = flags - {flag.name for flag in keywords.values()}
    assert {"help", "json"} <= left_out <= {"help", "json", "verbose", *_flags._WITHOUT_KEYWORD}


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"suites": ["a", "b"], "suite": "c"}, "--suite=a --suite=b --suite=c"),
        ({"settings": {"a.b": True, "a.c": [1, 2]}}, "--set=a.b=true --set=a.c=1,2"),
        ({"for_": timedelta(minutes=1), "bytes": 1e6}, "--for=60.0 --bytes=1000000"),
        ({"range": (-1, 6), "keep_bits": range(3)}, "--range=-1..6 --keep-bits=0,1,2"),
        ({"range": range(1, 7), "out": Path("-x")}, "--range=1..6 --out=-x"),
        ({"signed": True, "deltas": False, "jobs": None}, "--signed=true"),
    ],
)
def test_values_become_flags(options, flags):
    texts = _flags.texts("run", _flags.given("run", options))
    assert [f"--{name}={text}" for name, text in texts] == flags.split()


@pytest.mark.parametrize("keyword", ["suites", "tests"])
def test_an_empty_choice_is_not_taken_for_all(keyword, data):
    with pytest.raises(randlab.RequestError, match="is empty"):
        randlab.run(data, **{keyword: []})


def test_settings_take_effect(data):
    result = randlab.run(data, tests=["frequency"], settings={"nist-sts.stream_bits": 8000})
    assert {row["suite"] for row in result.metrics} == {"nist-sts"}
    assert not any("runs" in row["name"].lower() for row in result.metrics)


@pytest.mark.parametrize(
    ("options", "flags", "kind"),
    [
        ({"suites": ["nist"]}, "--suite nist", randlab.RequestError),
        ({"bit_width": 0}, "--bit-width 0", randlab.RequestError),
        ({"format": "jpeg"}, "--format jpeg", randlab.RequestError),
        ({"format": "hex"}, "--format hex", randlab.InputError),
        ({"out": "data.bin/x"}, "--out data.bin/x", randlab.OutputError),
    ],
)
def test_an_error_has_the_message_of_the_command(options, flags, kind, data, command):
    Path("data.bin").write_bytes(data)
    with pytest.raises(kind) as raised:
        randlab.run("data.bin", **options)
    ran = command(f"run data.bin {flags}")
    assert ran.returncode == 2
    assert ran.stderr.startswith(f"error: {raised.value}\n")
    assert "--help" not in str(raised.value)


def test_wrong_keywords(data):
    with pytest.raises(TypeError, match="did you mean 'bit_width'"):
        randlab.run(data, bitwidth=4)
    with pytest.raises(randlab.ArgumentError, match="'suites'"):
        randlab.assess(data, suites=None)
    with pytest.raises(randlab.ArgumentError, match="True or False"):
        randlab.run(data, signed="no")
    with pytest.raises(randlab.RequestError, match="`out` folder"):
        randlab.run(data, resume=True)
    with pytest.raises(randlab.RequestError, match="give one of them"):
        randlab.run(data, generator="yes")


def test_a_generator_command_takes_the_place_of_the_data():
    assert randlab.run(generator="cat /dev/zero", suites="deep").verdict == "fail"

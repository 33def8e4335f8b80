"""Generators give their own words, and a source that breaks or ends never passes."""

import hashlib
import io
import itertools
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

import randlab

BYTES = 300_001


def digest(source, length=BYTES, **options):
    result = randlab.run(source, suites="ent", bytes=length, progress=False, **options)
    return result.summary["input"]["sha256"]


def digest_of(data, length=BYTES):
    return hashlib.sha256(bytes(data)[:length]).hexdigest()


def test_the_mersenne_twister_fails_for_its_linearity():
    twister = np.random.Generator(np.random.MT19937(1))
    # Straight after NumPy has seeded it, it fails even sooner, on the rank of its first words.
    assert randlab.run(twister, suites=["deep"]).verdict == "fail"
    twister.bytes(1 << 20)
    for source in (twister, random.Random(1)):
        result = randlab.run(source, suites=["deep"])
        failed = {row["name"] for row in result.metrics if row["passed"] is False}
        assert (result.verdict, "linear_complexity" in failed) == ("fail", True)
        assert "19,937" in " ".join(result.summary["judgement"]["findings"])


@pytest.mark.parametrize("name", ["PCG64", "PCG64DXSM", "Philox", "SFC64"])
def test_sound_generators_pass(name):
    generator = np.random.Generator(getattr(np.random, name)(1))
    result = randlab.run(generator, suites=["deep"], bytes="2MiB")
    assert (result.verdict, result.summary["input"]["bytes"]) == ("pass", 2 << 20)


@pytest.mark.parametrize(("kind", "word"), [(np.random.MT19937, "<u4"), (np.random.Philox, "<u8")])
def test_numpy_gives_its_raw_words(kind, word):
    words = kind(5).random_raw(BYTES)
    expected = digest_of(words.astype(word).tobytes())
    assert digest(kind(5)) == digest(np.random.Generator(kind(5))) == expected
    assert digest(np.random.RandomState(kind(5))) == expected
    lowest = np.packbits(words & 1)
    assert digest(kind(5), 5000, keep_bits=0) == digest_of(lowest, 5000)


def test_random_gives_its_raw_words():
    twin = random.Random(5)
    words = b"".join(twin.getrandbits(32).to_bytes(4, "little") for _ in range(BYTES // 4 + 1))
    assert digest(random.Random(5)) == digest_of(words)
    assert digest(random.SystemRandom()) != digest(random.SystemRandom())


@pytest.mark.parametrize(
    "methods",
    [
        {"random": lambda self: 0.25},
        {"getrandbits": lambda self, bits: 1},
        {"randbytes": lambda self, length: bytes(length)},
    ],
)
def test_a_subclass_is_tested_and_not_the_sound_generator_that_it_inherits(methods):
    broken = type("Broken", (random.SystemRandom,), methods)()
    assert randlab.run(broken, suites="ent", bytes=10_000).verdict == "fail"


def test_a_subclass_of_numpys_generator_is_tested_by_its_own_bytes():
    kind = type("Broken", (np.random.Generator,), {"bytes": lambda self, length: bytes(length)})
    assert randlab.run(kind(np.random.PCG64(1)), suites="ent", bytes=10_000).verdict == "fail"


def test_callables(data):
    def each(values):
        return itertools.cycle(values).__next__

    words = np.frombuffer(data, ">u4")
    for source, options in [
        (io.BytesIO(data).read, {}),
        (lambda: data, {}),
        (each([data[:7], bytearray(data[7:])]), {}),
        (each(np.split(words, 10)), {}),
        (each(data), {"bit_width": 8}),
        (each([list(data)]), {"bit_width": 8}),
        (each(words), {"bit_width": 32}),
        (each((words / 2**32).tolist()), {}),
        (each(np.unpackbits(words.view("u1")) == 1), {}),
    ]:
        assert digest(source, len(data), **options) == digest_of(data)
    assert digest(os.urandom) != digest(os.urandom)
    assert digest(np.random.default_rng(1).bytes, 8000) == digest(np.random.default_rng(1), 8000)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (lambda: 7, "how wide"),
        (random.getrandbits, "single number"),
        (lambda: "0101", "`str`"),
        (lambda: None, "NoneType"),
        (lambda: np.ones((4, 4), "u1"), "ravel"),
        (itertools.cycle([b"ab", np.ones(2, "u1")]).__next__, "at first"),
        (itertools.cycle([np.ones(2, "u2"), np.ones(2, "u1")]).__next__, "at first"),
    ],
)
def test_what_is_ambiguous_is_refused(source, words):
    with pytest.raises(randlab.Error, match=words):
        digest(source)


def test_an_integer_that_is_too_wide_is_refused():
    for value, words in [(256, "does not fit in 8 bits"), (1 << 64, "64 bits"), (-1, "negative")]:
        with pytest.raises(randlab.InputError, match=words):
            digest(lambda value=value: value, bit_width=8)


class Unplugged(Exception):
    pass


@pytest.mark.parametrize("good_bytes", [0, 20_000, 500_000])
@pytest.mark.parametrize("as_file", [False, True])
def test_an_exception_comes_out_and_leaves_no_pass(good_bytes, as_file):
    good = io.BytesIO(np.random.default_rng(1).bytes(good_bytes))

    class Device:
        def read(self, size):
            if piece := good.read(size):
                return piece
            raise Unplugged

    with pytest.raises(Unplugged):
        randlab.run(Device() if as_file else Device().read, suites="deep", out="out")
    for summary in Path().glob("out/summary.json"):
        assert json.loads(summary.read_text())["verdict"] == "inconclusive"


def test_a_source_that_ends_early_does_not_pass(data):
    for source in (data, io.BytesIO(data), io.BytesIO(data).read, iter([data]).__next__):
        assert randlab.run(source, suites="deep", bytes=len(data) + 1).verdict == "inconclusive"
    for source in (io.BytesIO(data).read, iter([np.frombuffer(data, "u1")]).__next__):
        with pytest.raises(randlab.InputError, match="no more to give"):
            randlab.run(source, suites="deep")
    with pytest.raises(randlab.InputError, match="no more to give"):
        randlab.run(iter(data).__next__, suites="deep", bit_width=8)


@pytest.mark.parametrize(("kind", "bits"), [(np.random.PCG64, 64), (random.Random, 32)])
def test_practrand_is_told_the_size_of_a_generators_words(kind, bits, monkeypatch):
    engine = Path("bin/RNG_test").absolute()
    engine.parent.mkdir()
    engine.write_text(f'#!/bin/sh\necho "$1" >> {engine}.said\n')
    engine.chmod(0o755)
    monkeypatch.setenv("PATH", f"{engine.parent}:{os.environ['PATH']}")
    randlab.run(kind(1), suites="practrand", engine="native", bytes=4096, progress=False)
    assert f"stdin{bits}" in Path(f"{engine}.said").read_text().split()

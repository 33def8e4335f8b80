"""Sets of streams."""

import numpy as np
import pytest

import randlab


def run(data, **options):
    return randlab.run(data, suites="deep", progress=False, **options)


def test_spawned_generators_pass():
    children = np.random.SeedSequence(1).spawn(100)
    result = run([np.random.default_rng(child) for child in children], bytes=1024)
    assert (result.verdict, result.summary["streams"]["count"]) == ("pass", 100)
    assert (
        run(children, bytes=1024).summary["runs"][0]["alone"]["input"]["sha256"]
        == (result.summary["runs"][0]["alone"]["input"]["sha256"])
    )


def test_streams_that_are_advanced_by_too_little_fail_with_the_pair():
    result = run(lambda seed: np.random.PCG64(7).advance(seed * 1000), seeds=[1, 2], bytes=9000)
    assert result.verdict == "fail"
    assert "Seed 2 is seed 1 from byte 8,000 on." in result.summary["findings"][0]


def test_the_columns_of_an_array_are_streams():
    table = np.random.default_rng(1).integers(0, 256, (4000, 3), dtype="u1")
    table[::3, 2] = table[::3, 0]
    (finding,) = run(table, streams=True).summary["findings"]
    assert finding.startswith("Stream 1 and stream 3 are correlated.")


def test_an_exception_in_making_a_stream_comes_out():
    with pytest.raises(ZeroDivisionError) as raised:
        run(lambda seed: np.random.PCG64(seed // (3 - seed)), seeds=range(100), bytes=64)
    assert raised.value.__notes__ == ["in the stream of seed 3"]

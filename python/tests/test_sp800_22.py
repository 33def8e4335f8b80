import numpy as np
import pytest

import randlab
from randlab import sp800_22

# The example of SP 800-22, section 2.1.4.
BITS = [1, 0, 1, 1, 0, 1, 0, 1, 0, 1]


@pytest.mark.parametrize(
    ("sequence", "options"),
    [
        (BITS, {}),
        (np.array(BITS, bool), {}),
        (np.array(BITS, "u1"), {}),
        ("10110 10101\n", {}),
        ("HTHHTHTHTH", {"one": "H"}),
        ([2 * bit - 1 for bit in BITS], {"one": 1}),
        (bytes([0b10110101, 0b01111111]), {"bits": 10}),
    ],
)
def test_every_way_to_write_a_sequence(sequence, options):
    assert sp800_22.run("frequency", sequence, **options).p_values == [pytest.approx(0.527089)]
    assert sp800_22.run(4, sequence, **options) == sp800_22.run("Runs", BITS)


def test_the_figures_behind_a_p_value():
    outcome = sp800_22.run("block_frequency", "0110011010", block_bits=3)
    (statistic,) = outcome.statistics
    assert (statistic.value, statistic.degrees_of_freedom) == (pytest.approx(1), 3)
    assert "100" in outcome.warnings[0]
    blocks = "00000001" * 15 + "00000111"
    (statistic,) = sp800_22.run("longest-run", blocks, variant="nist").statistics
    assert [count.observed for count in statistic.counts] == [15, 0, 1, 0]
    assert sum(count.expected for count in statistic.counts) == pytest.approx(16, abs=0.01)


def test_all_tests_give_the_p_values_of_a_run():
    data = np.random.default_rng(2).bytes(125_000)
    settings = {"nist-sts.variant": "nist", "nist-sts.stream_bits": 10**6}
    randlab.run(data, suites="nist-sts", settings=settings, out="out")
    theirs = np.genfromtxt("out/raw/nist-sts/p_values.csv", delimiter=",", skip_header=1)[:, -1]
    ours = [p for test in sp800_22.TESTS for p in sp800_22.run(test, data, variant="nist").p_values]
    assert len(ours) == 188
    np.testing.assert_allclose(np.array(ours, float), theirs)


@pytest.mark.parametrize(
    ("test", "sequence", "options", "kind", "words"),
    [
        ("poker", BITS, {}, randlab.RequestError, "linear-complexity"),
        ("rank", BITS, {}, randlab.InputError, "at least"),
        ("runs", [], {}, randlab.InputError, "at least"),
        ("runs", BITS, {"block_bits": 3}, randlab.RequestError, "no block length"),
        ("serial", BITS, {"block_bits": -3}, randlab.RequestError, "-3"),
        ("runs", BITS, {"bits": 11}, randlab.InputError, "only 10"),
        ("runs", BITS, {"variant": "x"}, randlab.RequestError, "variant"),
        ("runs", [*BITS, 2], {}, randlab.InputError, "other than 0 and 1"),
        ("runs", "HTX" * 9, {"one": "H"}, randlab.InputError, "besides 'H'"),
        ("runs", np.ones((9, 9)), {}, randlab.ArgumentError, "1-D"),
    ],
)
def test_refusals(test, sequence, options, kind, words):
    with pytest.raises(kind, match=words):
        sp800_22.run(test, sequence, **options)

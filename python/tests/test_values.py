"""Samplers, dice and shuffles."""

import random

import numpy
import pytest
from scipy import stats

import randlab

DEEP = {"suites": ["deep"], "progress": False}


def verdict(data, **options):
    return randlab.run(data, **DEEP, **options).verdict


@pytest.mark.parametrize(
    ("law", "other"),
    [
        (stats.norm(3, scale=2), stats.norm(3, 2.5)),
        (stats.expon(loc=1, scale=4), stats.expon(1, 5)),
        (stats.lognorm(0.5, scale=3), stats.lognorm(0.5, scale=4)),
        (stats.poisson(4, loc=-2), stats.poisson(5, loc=-2)),
        (stats.randint(1, 7), stats.binom(5, 0.5, loc=1)),
        (stats.nbinom(3, 0.4), stats.nbinom(4, 0.4)),
        (stats.t(3), stats.norm()),
    ],
)
def test_a_frozen_law_passes_its_own_values_and_fails_anothers(law, other):
    assert verdict(law.rvs(5000, numpy.random.default_rng(1)), distribution=law) == "pass"
    assert verdict(other.rvs(5000, numpy.random.default_rng(1)), distribution=law) == "fail"


def test_a_callable_gives_values_one_by_one_or_in_arrays():
    rng, options = numpy.random.default_rng(2), {"distribution": "normal(0,1)", "bytes": 20_000}
    assert verdict(lambda: rng.normal(), **options) == "pass"
    assert verdict(lambda size: rng.normal(0.5, size=size), **options) == "fail"
    assert verdict(lambda: int(rng.poisson(3)), distribution="poisson(3)", bytes=1000) == "pass"


def test_draws_are_rows_of_a_list_an_array_or_a_callable():
    rng, hand = numpy.random.default_rng(3), {"range": (0, 51), "draws": "sorted"}

    def deal():
        return sorted(rng.choice(52, 5, replace=False).tolist())

    hands = [deal() for _ in range(500)]
    assert verdict(hands, **hand) == verdict(numpy.array(hands), **hand) == "pass"
    assert verdict(deal, bytes=2000, **hand) == "pass"
    assert verdict(lambda: random.Random(1).sample(range(52), 5), bytes=2000, **hand) == "fail"

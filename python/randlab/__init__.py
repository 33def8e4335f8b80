"""Tells whether a random source is sound.

    result = randlab.run(numpy.random.default_rng(1), suites=["deep"], bytes="16MiB")
    result.verdict

`run` asks whether anything tells the data from random, and `assess` how much entropy raw noise
holds. `sp800_22` runs a single test of that standard.
"""

from . import sp800_22
from ._api import assess, run
from ._errors import ArgumentError, Error, InputError, OutputError, RequestError
from ._native import VERSION
from ._progress import Event, Step
from ._results import Assessment, Result

__version__ = VERSION

__all__ = [
    "ArgumentError",
    "Assessment",
    "Error",
    "Event",
    "InputError",
    "OutputError",
    "RequestError",
    "Result",
    "Step",
    "assess",
    "run",
    "sp800_22",
]

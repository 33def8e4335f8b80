"""Tells whether a random source is sound.

    result = randlab.run(numpy.random.default_rng(1), suites=["deep"], bytes="16MiB")
    result.verdict

`run` asks whether anything tells the data from random, and `assess` how much entropy raw noise
holds. `extract` hashes such noise into uniform bits. `sp800_22` runs a single test of that
standard.
"""

from . import sp800_22
from ._api import assess, extract, run
from ._errors import ArgumentError, Error, InputError, OutputError, RequestError
from ._native import VERSION
from ._progress import Event, Step
from ._results import Assessment, Extraction, Result

__version__ = VERSION

__all__ = [
    "ArgumentError",
    "Assessment",
    "Error",
    "Event",
    "Extraction",
    "InputError",
    "OutputError",
    "RequestError",
    "Result",
    "Step",
    "assess",
    "extract",
    "run",
    "sp800_22",
]

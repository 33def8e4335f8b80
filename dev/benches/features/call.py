"""Prints the CPU seconds of `randlab.VERB` on the file `input`, held in memory.

Its arguments are VERB and each NAME=VALUE. The time to import the package does not count.
"""

import sys
import time
from pathlib import Path

import numpy

import randlab

verb, *words = sys.argv[1:]
options = {name.replace("-", "_"): value for name, _, value in (it.partition("=") for it in words)}
content = Path("input").read_bytes()
data = numpy.load("input") if content.startswith(b"\x93NUMPY") else content

start = time.process_time()
getattr(randlab, verb)(data, progress=False, **options)
print(time.process_time() - start)

"""Run before NumPy and pandas are installed, to show that the package needs neither."""

import array
import importlib.util
import random

import randlab

assert not importlib.util.find_spec("numpy")
assert not importlib.util.find_spec("pandas")

generator = random.Random(1)
data = generator.randbytes(10_000)
bits = [generator.getrandbits(1) for _ in range(80_000)]
for source in (data, bits, array.array("H", data), generator, generator.random):
    result = randlab.run(source, suites="ent", engine="builtin", bytes=10_000, progress=False)
    assert result.verdict == "pass", result
assert randlab.assess(bits, progress=False).min_entropy > 0.5
assert randlab.sp800_22.run("runs", bits).p_values[0] > 0.001

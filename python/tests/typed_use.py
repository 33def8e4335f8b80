"""For mypy alone. Strict mode also reports an `ignore` that no error needs."""

from __future__ import annotations

import io
import os
import random
from pathlib import Path

import numpy as np

import randlab

randlab.run(b"", suites=["deep"], bytes="1MiB", settings={"nist-sts.streams": 1})
randlab.run(np.random.default_rng(), keep_bits=range(4), range=(1, 6))
randlab.run(np.random.MT19937(), progress=print)
randlab.run(np.zeros(1), out=Path())
randlab.run([0, 1]).save("folder")
randlab.run(["a", "b"])
randlab.run(io.BytesIO())
randlab.run(random.SystemRandom())
randlab.run(os.urandom)
entropy: float | None = randlab.assess(Path(), claim=2.0, restart=np.zeros(1)).min_entropy

randlab.run(42)  # type: ignore[arg-type]

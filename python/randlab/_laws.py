"""A frozen SciPy distribution as the options that name its law."""

from __future__ import annotations

import functools
import math
from typing import Any

from ._errors import RequestError

# The most that the command takes.
_MOST_WEIGHTS = 1 << 16
# A discrete law's table ends where its tail is this thin. SciPy's `isf` reaches no further.
_THINNEST_TAIL = 1e-15


def resolve(data: Any, options: dict[str, object]) -> Any:
    """Puts text in place of a frozen `distribution`, and returns the data to test by it."""
    law: Any = options.get("distribution")
    if not hasattr(law, "cdf"):
        return data
    if not hasattr(law, "dist"):
        raise RequestError("`distribution` takes text, or a frozen law such as `norm(0, 1)`")
    names = [*(law.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1, **dict(zip(names, law.args)), **law.kwds}
    *shapes, loc, scale = (float(given[name]) for name in names)
    named = _named(law.dist.name, shapes, loc, scale)
    if named:
        family, parameters, offset = named
        options["distribution"] = f"{family}({','.join(map(repr, parameters))})"
        if offset:
            options["offset"] = offset + float(str(options.get("offset", 0)))
        return data
    if law.dist.name == "randint":
        del options["distribution"]
        options["range"] = tuple(map(int, law.support()))
        return data
    if hasattr(law.dist, "pmf"):
        options.update(_weights(law))
        return data
    options["distribution"] = "uniform(0,1)"
    return _through_cdf(data, law)


def _named(
    name: str, shapes: list[float], loc: float, scale: float
) -> tuple[str, list[float], float] | None:
    """The command's own family, its parameters, and what to take from each value first."""
    if not scale > 0:
        raise RequestError("the law's `scale` must be above 0")
    same = {"bernoulli": "bernoulli", "binom": "binomial", "poisson": "poisson", "beta": "beta"}
    if name in same and scale == 1:
        return same[name], shapes, loc
    return {
        "norm": ("normal", [loc, scale], 0.0),
        "uniform": ("uniform", [loc, loc + scale], 0.0),
        "lognorm": ("lognormal", [math.log(scale), *shapes], loc),
        "expon": ("exponential", [1 / scale], loc),
        "gamma": ("gamma", [*shapes, scale], loc),
        "chi2": ("gamma", [*(freedom / 2 for freedom in shapes), 2 * scale], loc),
        "geom": ("geometric", shapes, loc),
    }.get(name)


def _weights(law: Any) -> dict[str, object]:
    low, high = law.ppf(_THINNEST_TAIL), law.isf(_THINNEST_TAIL)
    if not high - low < _MOST_WEIGHTS:
        raise RequestError(f"`{law.dist.name}` has over {_MOST_WEIGHTS:,} values here, too many")
    weights = law.pmf(range(int(low), int(high) + 1)).tolist()
    return {"distribution": f"weights({','.join(map(repr, weights))})", "range": (low, high)}


def _through_cdf(data: Any, law: Any) -> Any:
    """Any other continuous law is tested by F(x), which should be uniform."""
    import numpy

    def transformed(values: Any) -> Any:
        values = numpy.asarray(values)
        if values.dtype.kind not in "fiu":
            raise RequestError(f"`{law.dist.name}` can test only an array, a list or a callable")
        # What the law cannot give must not become an end of the uniform law, which that can.
        low, high = law.support()
        shares = numpy.where(values < low, -1, numpy.where(values > high, 2, law.cdf(values)))
        return shares.astype(numpy.float32 if values.dtype == numpy.float32 else float)[()]

    if not callable(data):
        return transformed(data)
    return functools.wraps(data)(lambda *arguments: transformed(data(*arguments)))

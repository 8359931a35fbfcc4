"""Functions of which only values can be had. Each gives a ball whose radius is an estimate of its error."""

from __future__ import annotations

import math
import numbers
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import mpmath
import sympy as sp
from flint import arb, ctx

from .. import work
from ..arithmetic.balls import ZERO, power_of_two, rational, widened
from ..errors import InputError
from ..formulas.symbols import T, typical_values

_PROBES = (0.0012345, -0.3141, 0.7182, 0.5772, -0.8414)
_GRID = 256  # steps in the angle, on which symmetry is tested
_CALL_COST = 100  # microseconds


class Computed:
    """A callable, in mpmath or in floats. `bits` is what it supports, if that is limited."""

    def __init__(self, function: Callable[..., Any], others: list[sp.Symbol]) -> None:
        self.function, self.takes_floats, self.bits, self.scale = function, False, 0, 0.0
        self._typical = [rational(x) for x in typical_values(others).values()]
        try:
            found = [self._call(arb(x), self._typical) for x in _PROBES]
        except InputError:
            self.takes_floats = True
            found = [self._call(arb(x), self._typical) for x in _PROBES]
        if (
            self.takes_floats
            or any(isinstance(x, float) and x != round(x * 2**20) / 2**20 for x in found)
            or self._rounds()
        ):
            self.bits = 20 if any(getattr(x, "itemsize", 8) < 8 for x in found) else 49
            self.scale = max(abs(float(x)) for x in found)
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "f")
        self.text = f"{name}({', '.join(map(str, [T, *others]))}), computed in {'floats' if self.bits else 'mpmath'}"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "parity": self.parity, "_typical": []}  # balls do not pickle

    def _call(self, t: arb, others: Sequence[arb]) -> Any:
        work.spend(_CALL_COST)
        try:
            with mpmath.workprec(ctx.prec):
                arguments = [float(x) if self.takes_floats else mpmath.mp.make_mpf(x.mid()._mpf_) for x in (t, *others)]
                found = self.function(*arguments)
                found = found[()] if getattr(found, "shape", None) == () else found  # out of numpy's 0-d array
                if not isinstance(found, numbers.Number):
                    found = int(found) if getattr(found, "dtype", None) == "bool" else mpmath.mpmathify(found)
                if abs(found.imag) > abs(found) * mpmath.eps * 256:
                    raise ValueError(f"it gives {found}")
                return found.real
        except Exception as error:
            raise InputError(f"the callable gives no real number at t = {float(t):.6g}: {error!r}") from error

    def _rounds(self) -> bool:
        """Whether it moves with the 30th bit of t, but not with the 100th."""
        with ctx.workprec(192):
            rows = [[self._ball(arb(x) + arb(2) ** -j, self._typical) for j in (30, 100, 150)] for x in _PROBES[1:4]]
            return any(a.mid() != b.mid() == c.mid() and abs(a - b) > abs(a) * 1e-30 for a, b, c in rows)

    def _ball(self, t: arb, others: Sequence[arb]) -> arb:
        found = self._call(t, others)
        if not mpmath.isfinite(found):
            raise InputError(f"the callable gives {found} at t = {float(t):.6g}: it must be finite on [-1, 1]")
        if isinstance(found, numbers.Rational):
            return arb(int(found.numerator)) / int(found.denominator)
        return arb(found if hasattr(found, "_mpf_") else float(found))

    def at(self, *arguments: arb) -> arb:
        """A hair from the ends and from 0, where a function may only have a limit."""
        *others, t = arguments
        end = 1 - power_of_two(2 - (self.bits + 4 if self.bits else ctx.prec))
        t = power_of_two(-ctx.prec) if abs(t.mid()) < power_of_two(-ctx.prec) else t.mid()
        found = self._ball(max(-end.mid(), min(t, end.mid())), others)
        if self.bits:
            return widened(found, abs(found).max(arb(self.scale)) * power_of_two(-self.bits))
        return widened(found, found * power_of_two(8 - ctx.prec))

    @cached_property
    def parity(self) -> int | None:
        """0 if it is even, and 1 if it is a constant plus an odd function. A few points are tried to 400 bits."""
        if self._typical or self.bits:
            return None
        grid = [math.sin(math.pi * (j + 0.318) / _GRID) for j in range(_GRID // 2)]
        for parity in (0, 1):
            if self._is_symmetric(parity, grid[::-1], 64) and self._is_symmetric(parity, _PROBES[:3], 400):
                return parity
        return None

    def _is_symmetric(self, parity: int, places: Sequence[float], bits: int) -> bool:
        with ctx.workprec(bits):
            sums = (self.at(arb(x)) + (2 * parity - 1) * self.at(arb(-x)) for x in places)
            level = next(sums) if parity else ZERO
            return all(x.overlaps(level) for x in sums)


class Tabulated:
    """Rows of t and K, joined by a cubic spline on each piece. Its error is the gap to splines on every other row."""

    parity = None

    def __init__(self, table: Any, breaks: list[float]) -> None:
        import numpy as np

        try:
            rows = np.array(table, float)
        except (TypeError, ValueError):
            rows = np.empty(0)
        rows = rows.T if rows.ndim == 2 and len(rows) == 2 else rows
        if rows.ndim != 2 or rows.shape[1] != 2 or not np.isfinite(rows).all() or len(set(rows[:, 0])) < len(rows):
            raise InputError("a table has two columns of numbers: t, with no value twice, and the kernel")
        t, values = rows[rows[:, 0].argsort()].T
        if not len(t) or abs(t[0] + 1) > 1e-9 or abs(t[-1] - 1) > 1e-9:
            raise InputError("a table must run from t = -1 to t = 1")
        self.breaks, self.text = sorted(breaks), f"a table of {len(t)} points"
        ends = pairwise([-2, *self.breaks, 2])
        self.pieces = [_spline(t[inside], values[inside]) for inside in ((low < t) & (t < high) for low, high in ends)]
        # The unit of the last digit: at a fixed number of places, or of significant digits.
        places = next((k for k in range(16) if np.allclose(values, values.round(k), 0, 1e-15)), 15)
        digits = next(k for k in range(18) if k == 17 or all(float(f"{x:.{k}e}") == x for x in values))
        self.rounding = (
            max(10.0**-places, 10.0 ** (np.floor(np.log10(np.abs(values).max() or 1) - 1e-12) - digits), 1e-15)
            / 2
            * (places > 0)
        )

    def at(self, t: arb) -> arb:
        spline, doubts = self.pieces[bisect(self.breaks, x := float(t))]
        return arb(float(spline(x)), float(doubts[min(bisect(spline.x, x), len(doubts) - 1)] + self.rounding + 1e-15))


def _spline(t: Any, values: Any) -> tuple[Any, Any]:
    """With its error near each row."""
    from scipy.interpolate import CubicSpline
    from scipy.ndimage import maximum_filter1d

    if len(t) < 8:
        raise InputError("a table needs at least 8 rows between two breaks")
    gaps = sum(abs(CubicSpline(t[j::2], values[j::2])(t) - values) for j in (0, 1))
    return CubicSpline(t, values), maximum_filter1d(gaps, 5) / 4

"""The two ratios of norms that n^3 is compared with, for Gaussian points with unequal variances."""

from __future__ import annotations

from typing import Any

import sympy as sp

from ..declaration import documented
from ..files.formats import ReadOptions
from ..formulas.quantities import Quantity, read_digits
from ..gaussian.ratios import ratios_of
from ..gaussian.reading import Source, read_source
from ..isolation import isolated
from ..kernels.kernel import Parameters


def _ratio(index: int, source: Source, digits: Quantity) -> sp.Expr | None:
    _, variances, formula, *_ = source
    return ratios_of(variances, formula, read_digits(digits)).value(index).value


@documented
@isolated
def dim3(
    alpha: Any = None,
    d: Quantity | None = None,
    *,
    covariance: Any = None,
    data: Any = None,
    digits: Quantity = 15,
    params: Parameters = None,
    **reading: Any,
) -> sp.Expr | None:
    """(|alpha|_2/|alpha|_3)^6, from the same sources and options as `anisotropic`, which says how they were read.

    Returns
    -------
    A number, exact where it can be; or without d, the leading term of a formula.

    Examples
    --------
    >>> dim3([1, "1/2", "1/3"]), dim3("i^(-1/4)")
    (117649/63001, d/2)
    """
    return _ratio(0, read_source(alpha, covariance, data, d, None, params, ReadOptions(**reading)), digits)


@documented
@isolated
def dim4(
    alpha: Any = None,
    d: Quantity | None = None,
    *,
    covariance: Any = None,
    data: Any = None,
    digits: Quantity = 15,
    params: Parameters = None,
    **reading: Any,
) -> sp.Expr | None:
    """(|alpha|_2/|alpha|_4)^4, which is never above dim3.

    Returns
    -------
    A number, exact where it can be; or without d, the leading term of a formula.

    Examples
    --------
    >>> dim4("i^(-1/3)", d=10**18)
    2499346958001.59
    """
    return _ratio(1, read_source(alpha, covariance, data, d, None, params, ReadOptions(**reading)), digits)

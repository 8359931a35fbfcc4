"""`parse`: read a formula back from text."""

from __future__ import annotations

import sympy as sp

from ..declaration import documented
from ..errors import InputError
from ..formulas.grammar import is_condition, read_formula
from ..formulas.symbols import HiddenCases, elementary
from ..isolation import isolated


@documented
@isolated
def parse(text: str) -> sp.Expr:
    """A sympy expression from a kernel's text or an answer's JSON. The text is never run, and decimals are exact.

    Parameters
    ----------
    text
        The formula.

    Returns
    -------
    sympy.Expr

    Examples
    --------
    >>> parse("sqrt(2)*n**(3/4)/4").subs("n", 16)
    2*sqrt(2)
    """
    if not isinstance(text, str):
        raise InputError(f"parse reads text, not {type(text).__name__}")
    formula = read_formula(text, may_be_infinite=True)
    with sp.evaluate(not formula.has(HiddenCases)):
        formula = formula.replace(HiddenCases, lambda x: sp.Piecewise((1, x), (0, True)) if is_condition(x) else x)
    return elementary(formula)

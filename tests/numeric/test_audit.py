import pytest
import sympy as sp
from flint import arb

from ..audit import KINDS, draw_case
from ..reference import wrong_digits


@pytest.mark.parametrize("seed", range(len(KINDS) + 20))  # the slow kinds come last, and run once
def test_no_shown_digit_is_wrong(seed):
    case = draw_case(seed, digit_choices=(1, 3, 15, 30))
    assert (case.wrong(), case.short()) == ([], []) and case.shown, case.text


def test_the_audit_sees_two_units_in_the_last_place():
    assert wrong_digits(sp.Float("3.1418", 5), arb.pi()) is True
    assert wrong_digits(sp.Float("3.1415", 5), arb.pi()) is False
    assert wrong_digits(sp.S.Zero, arb("1e-400")) is True

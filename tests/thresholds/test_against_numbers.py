import random

import pytest

import rggtheory as rgg

from ..audit import verdicts


@pytest.mark.parametrize("kind", [verdicts.root, verdicts.law, verdicts.status, verdicts.bracket])
@pytest.mark.parametrize("seed", [1, 2, 14, 16, 46, 52, 57, 78])
def test_verdicts_on_kernels_that_hold_d_and_n(kind, seed):
    case = kind(random.Random(seed), 0)
    assert not case.wrong(), case.text


@pytest.mark.parametrize("height", ["1/2", "1"])
def test_a_criterion_that_levels_off_below_one_has_no_law(height):
    """n lambda_1^2 is (height n^(1/4)/(d + n^(1/4)))^2."""
    found = rgg.threshold(f"(1 + {height}*t*d/(d + n^(1/4))/n^(1/4))/2", 10**12).d_est
    assert (found.law, found.value) == (None, None) and "levels off" in found.reason

"""The audit: python -m tests.audit [COUNT [SEED]], or python -m tests.audit coverage [GRAPHS], or search [KERNELS]"""

import random

from . import commands, coverage, cube, gaussian, patterns, spectra, traces, verdicts, writing

DIGITS = (1, 2, 3, 6, 15, 15, 15, 20, 30, 50, 80)
KINDS = (
    *[spectra.spectrum] * 6,
    spectra.corner,
    spectra.singular_end,
    traces.circle,
    traces.narrow,
    traces.end_power,
    commands.threshold,
    commands.moment,
    commands.power,
    commands.power_for_d,
    commands.wick,
    commands.ratios,
    commands.cutoff,
    commands.distance,
    commands.detect,
    verdicts.root,
    verdicts.law,
    verdicts.status,
    coverage.interval,
    cube.spectrum,
    cube.spectrum,
    cube.moment,
    cube.root,
    cube.law,
    patterns.k4,
    patterns.advantage,
    verdicts.bracket,
    gaussian.isotropic,
    gaussian.unequal,
    gaussian.step,
    writing.enclosures,
)


def draw_case(seed, digit_choices=DIGITS):
    rng = random.Random(seed)
    return KINDS[seed % len(KINDS)](rng, rng.choice(digit_choices))

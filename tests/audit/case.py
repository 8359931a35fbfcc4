from typing import NamedTuple

from flint import ctx

from ..reference import wrong_digits


class Case(NamedTuple):
    """What rggtheory shows, and a function that gives balls for the same keys. `bits` is what those lose."""

    text: str
    digits: int
    shown: dict
    truth: object
    bits: int = 0

    def short(self):
        return [key for key, x in self.shown.items() if x is None or x.is_Float and x._prec < 3.32 * self.digits]

    def wrong(self):
        bits = 4 * self.digits + 100 + self.bits
        while bits < 20_000:
            with ctx.workprec(bits):
                truth = self.truth()
                verdicts = {key: wrong_digits(x, truth[key]) for key, x in self.shown.items() if x is not None}
            if None not in verdicts.values():
                return [key for key, wrong in verdicts.items() if wrong]
            bits *= 2
        raise AssertionError(f"the reference did not converge for {self.text}")

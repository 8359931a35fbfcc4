"""How a request is refused."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flint import arb


class InputError(ValueError):
    """Bad input, or input past a stated limit. The message names the cause and the cure."""


class NotAKernel(InputError):
    """The formula is not an edge probability at these values; a search over d passes such a place by."""

    def __init__(self, message: str, place: arb | None = None) -> None:
        """`place` is a ball of t at which it leaves [0, 1], if that is the cause."""
        super().__init__(message)
        self.place = place


class TooLarge(InputError):
    """An exact number would be too long to write down."""


class Exhausted(Exception):
    """The work asked for is past the budget. Callers then give the digits that they have."""

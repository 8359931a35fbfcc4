"""Results as short reports for people: plain text, the answer first."""

from __future__ import annotations

from typing import Any

from .gaussian import anisotropic_report, distance_report
from .proof import moment_report, wick_report
from .spectrum import expansion_report, spectrum_report
from .threshold import threshold_report

_REPORTS: dict[str, Any] = {
    "Thresholds": threshold_report,
    "Spectrum": spectrum_report,
    "Expansion": expansion_report,
    "Wick": wick_report,
    "Anisotropic": anisotropic_report,
    "Distance": distance_report,
    "Moment": moment_report,
}


def render(result: Any) -> str:
    return "\n\n".join("\n".join(block) for block in _REPORTS[type(result).__name__](result) if block)

"""The commands and their options. Each option is the Python argument of the same name."""

from __future__ import annotations

import argparse
import re
from typing import NoReturn

from .. import __version__
from ..errors import InputError

_KERNELS = """\
A kernel is a formula in the inner product t, such as "logistic(2t - 1)", "1/2 + t^3/2", "t >= 1/2" or
"hard(1/10)". It may hold d, n and parameters of any other name. Numbers may be typed as 1e6, 10^6 or 1/3."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def _parse_optional(self, argument: str) -> object:  # type: ignore[override]
        """A formula may start with a minus sign: "-t/4+1/2" is a value, and no option."""
        if argument.startswith("-") and not re.fullmatch(r"--[a-z-]+(=.*)?|-[a-z](=.*|[0-9][0-9e^_.]*)?", argument):
            return None
        return super()._parse_optional(argument)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rggtheory",
        description="Spectra and detection thresholds of high-dimensional random geometric graphs.",
        epilog='Start with:\n  rggtheory threshold --kernel "logistic(t)" -n 10000',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rggtheory {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.\n\n{_KERNELS}",
            epilog=f"example:\n  rggtheory {name} {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        sub.add_argument("--kernel", required=True, metavar="K", help="the edge probability as a formula in t")
        return sub

    threshold = command(
        "threshold", "up to which dimension geometry can be detected or recovered", '--kernel "logistic(t)" -n 10000'
    )
    threshold.add_argument("-n", help="the number of vertices; without it, laws only")
    spectrum = command("spectrum", "edge density, eigenvalues and traces", '--kernel "probit(2t)" -d 1e6 --digits 30')
    expand = command("expand", "a kernel in Gegenbauer polynomials", '--kernel "1/2 + t^2/2"')
    for sub in (spectrum, expand):
        sub.add_argument("-d", help="the dimension; without it, formulas in d")
        sub.add_argument("-n", help="the number of vertices, for a kernel that holds n")
        sub.add_argument("--degree", help="the highest degree (default 6)")
    spectrum.add_argument("--raw", action="store_true", help="of the function itself, which need not lie in [0, 1]")
    spectrum.add_argument("--series", metavar="N", help="the first N non-zero terms in 1/d")
    for sub in (threshold, spectrum, expand):
        sub.add_argument("--set", action="append", metavar="NAME=VALUE", help="fix a parameter; may be repeated")
        sub.add_argument("--density", metavar="P", help="solve for the one free parameter so that p = P")
        sub.add_argument("--digits", help="significant digits (default 15)")
        sub.add_argument("--json", action="store_true", help="print every key as JSON")
    return parser


def read_settings(settings: list[str]) -> dict[str, str]:
    """From `--set a=1 --set b=2`, or `--set a=1,b=2`."""
    params: dict[str, str] = {}
    for item in (part for setting in settings for part in re.split(r"[,;]\s*(?=\w+\s*=)", setting)):
        name, equals, value = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise InputError(f"--set takes NAME=VALUE, as in --set beta=2, and not {item!r}")
        if params.setdefault(name, value) != value:
            raise InputError(f"{name} is set twice: keep one value")
    return params

"""Read the command line."""

from __future__ import annotations

import argparse
import re
from typing import Any, NoReturn

from .. import __version__
from ..errors import InputError
from .commands import COMMANDS, EVERY_COMMAND, SWEEP, Command, Options


class _Parser(argparse.ArgumentParser):
    _given: tuple[argparse.Action, ...] = ()

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def _get_values(self, action: argparse.Action, strings: list[str]) -> object:
        """argparse would keep the last of an option that is repeated, and drop the others."""
        is_single = action.option_strings and not isinstance(action, argparse._AppendAction)
        if is_single and action in self._given:
            self.error(f"{action.option_strings[0]} is given twice: keep one")
        self._given = (*self._given, action)
        return super()._get_values(action, strings)

    def _parse_optional(self, argument: str) -> object:  # type: ignore[override]
        """A formula may start with a minus sign: "-t/4+1/2" is a value, and no option."""
        if argument.startswith("-") and not re.fullmatch(r"--[a-z-]+(=.*)?|-[a-zB](=.*|[0-9][0-9e^_.]*)?", argument):
            return None
        return super()._parse_optional(argument)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rggtheory",
        description="Spectra and detection thresholds of high-dimensional random geometric graphs.",
        epilog='Start with:\n  rggtheory threshold --kernel "logistic(t)" -n 10000\n\n'
        "Each command explains itself: rggtheory power --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rggtheory {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    for name, command in COMMANDS.items():
        _add(commands, name, command, {**command.options, **EVERY_COMMAND})
    swept = _add(commands, "sweep", SWEEP, {}).add_subparsers(dest="swept", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        own = {flag: _repeatable(flag, settings) for flag, settings in {**command.options, **EVERY_COMMAND}.items()}
        about = command._replace(details=SWEEP.details, example=SWEEP.example)
        _add(swept, name, about, {**own, **SWEEP.options}, "sweep")
    return parser


def _add(commands: Any, name: str, command: Command, options: Options, example: str = "") -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=command.summary,
        description=f"{command.summary[0].upper()}{command.summary[1:]}.\n\n{command.details}",
        epilog=f"example:\n  rggtheory {example or name} {command.example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for flag, settings in options.items():
        parser.add_argument(flag, **settings)
    return parser


def _repeatable(flag: str, settings: dict[str, Any]) -> dict[str, Any]:
    return {"action": "append", **settings} if flag.startswith("-") else {"nargs": "+", **settings}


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

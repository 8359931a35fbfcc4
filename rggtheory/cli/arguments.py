"""Read the command line."""

from __future__ import annotations

import argparse
import re
import textwrap
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..declaration import Command, parameters
from ..errors import InputError
from ..jobs import commands, find_command

Options = dict[str, dict[str, Any]]
_BY_TYPE: Options = {
    "bool": {"action": "store_true"},
    "bool | None": {"action": argparse.BooleanOptionalAction},
    "bool | Quantity": {"nargs": "?", "const": True},
    "Parameters": {"action": "append", "metavar": "NAME=VALUE"},
}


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


def build_parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """With only the commands that these arguments name, if they name any, as each takes time to load."""
    parser = _Parser(
        prog="rggtheory",
        description="Spectra and detection thresholds of high-dimensional random geometric graphs.",
        epilog='Start with:\n  rggtheory threshold --kernel "logistic(t)" -n 10000\n\n'
        "Each command explains itself: rggtheory power --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"rggtheory {__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in _named(arguments[:1]).items():
        if name != "sweep":
            _add(choices, name, command, _options(command))
            continue
        swept = _add(choices, name, command, {}).add_subparsers(dest="swept", metavar="COMMAND", required=True)
        shared = {flag: x for flag, x in _options(command).items() if flag not in ("--command", "--arguments")}
        for other, own in _named(arguments[1:2]).items() if arguments[:1] == [name] else ():
            if other != name:
                options = {flag: _repeatable(flag, x) for flag, x in _options(own).items() if flag != "--verbose"}
                _add(swept, other, command, {**options, **shared, "--csv": _switch("Print the rows as CSV.")}, own)
    return parser


def _named(words: Sequence[str]) -> dict[str, Command]:
    return {word: found for word in words if (found := find_command(word))} or commands()


def _switch(text: str) -> dict[str, Any]:
    return {"help": text, "action": "store_true"}


def _options(command: Command) -> Options:
    """Each is the Python argument of the same name."""
    options: Options = {}
    for name, meaning, annotation, is_required in parameters(command.function):
        settings = {"help": meaning.replace("%", "%%"), **_BY_TYPE.get(annotation, {})}
        if name == command.file:
            options[name] = {**settings, "metavar": "FILE"}
        elif name != "breaks":  # they are for Python's own functions
            flag = "--set" if name == "params" else f"-{name}" if len(name) == 1 else f"--{name}"
            options[flag] = {**settings, "required": is_required}
    options |= {"--json": _switch("Print every key as JSON."), "--latex": _switch("Print the main answers as LaTeX.")}
    if command.view.details:
        options["--verbose"] = _switch("Also print the scaled eigenvalues, and why other theorems do not apply.")
    if figure := command.view.figure:
        options["--plot"] = {"help": f"Draw {figure}, as .png, .pdf or .svg.", "metavar": "FILE"}
        options["--overwrite"] = _switch("Replace a file that exists.")
    return options


def _add(
    choices: Any, name: str, command: Command, options: Options, own: Command | None = None
) -> argparse.ArgumentParser:
    """`own` is the command that a sweep runs."""
    parser = choices.add_parser(
        name,
        help=_about(own or command).partition("\n")[0],
        description="\n\n".join(textwrap.fill(x, 78) for x in _about(command).replace("%", "%%").split("\n\n")),
        epilog=f"example:\n  rggtheory {command.function.__name__} {command.example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for flag, settings in options.items():
        parser.add_argument(flag, **settings)
    return parser


def _about(command: Command) -> str:
    return (command.function.__doc__ or "").partition("\n\nParameters")[0]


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

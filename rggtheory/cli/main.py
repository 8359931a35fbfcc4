"""Run one command."""

from __future__ import annotations

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

from ..declaration import Command
from ..errors import InputError
from ..jobs import find_command
from ..parallel import showing_time
from .arguments import build_parser, read_settings

_DIGITS_OF_TEXT = 6


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status 0 for an answer, 2 for a refusal, and 130 after Ctrl-C."""
    gc.set_threshold(100_000)  # the default spends a tenth of a short run on looking through sympy for cycles
    atexit.register(gc.freeze)  # and as much again at the exit
    try:
        return 130 if getattr(_run(arguments), "interrupted", False) else 0
    except InputError as refusal:
        print(f"rggtheory: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(arguments: Sequence[str] | None) -> Any:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = build_parser(arguments)
    options = vars(parser.parse_args(arguments))
    if (command := options.pop("command")) is None:
        return parser.print_help()
    forms = [form for form in ("json", "latex", "csv", "verbose") if options.pop(form, False)]
    if len(forms) > 1:
        raise InputError(f"choose one of --{' and --'.join(forms)}")
    form, figure, overwrite = forms[0] if forms else "text", options.pop("plot", None), options.pop("overwrite", False)
    if overwrite and figure is None and "output" not in options:
        raise InputError("--overwrite needs a file to write: name one, or leave it out")
    if form not in ("json", "csv") and "output" not in options:
        options.setdefault("digits", _DIGITS_OF_TEXT)
    if "set" in options:
        options["params"] = read_settings(options.pop("set"))
    if figure is not None:
        from ..report import figures

        figures.check_destination(figure, overwrite)
    if command == "sweep":  # its rows are printed as they come
        result = _sweep(options, form, overwrite)
        text = result.to_latex() if form == "latex" else None
    else:
        with showing_time():
            text = _written(result := _function(command)(**options), form)
    if text is not None:
        print(text, flush=True)
    if figure is not None:
        with showing_time():
            figures.save(result, figure, overwrite)
    return result


def _written(result: Any, form: str) -> str:
    if form == "json":
        return json.dumps(result.to_dict(), indent=2)
    return result.to_latex() if form == "latex" else result.to_text(form == "verbose")


def _function(command: str) -> Callable[..., Any]:
    return cast(Command, find_command(command)).function


def _sweep(options: dict[str, Any], form: str, overwrite: bool) -> Any:
    from ..grids import Choices
    from ..jobs.sweep import streamed
    from ..report.rows import Csv, Json, TerminalTable

    command, jobs, output = (options.pop(key, None) for key in ("swept", "jobs", "output"))
    arguments = {key: Choices(x) if isinstance(x, list) else x for key, x in options.items()}
    writer = {"text": TerminalTable, "csv": Csv, "json": Json}.get(form)
    return streamed(command, arguments, jobs, output, overwrite, writer and (writer, sys.stdout))

"""Run one command."""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Sequence

import rggtheory

from ..errors import InputError
from .arguments import build_parser, read_settings


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status 0 for an answer, 2 for a refusal, and 130 after Ctrl-C."""
    gc.set_threshold(100_000)  # the default spends a tenth of a short run on looking through sympy for cycles
    try:
        text, interrupted = _answer(arguments)
        print(text, flush=True)
    except InputError as refusal:
        print(f"rggtheory: {refusal}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return 130 if interrupted else 0


def _answer(arguments: Sequence[str] | None) -> tuple[str, bool]:
    parser = build_parser()
    options = vars(parser.parse_args(arguments))
    command, as_json = options.pop("command"), options.pop("json", False)
    if command is None:
        return parser.format_help().rstrip(), False
    if "set" in options:
        options["params"] = read_settings(options.pop("set"))
    result = getattr(rggtheory, command)(**options)
    return json.dumps(result.to_dict(), indent=2) if as_json else str(result), getattr(result, "interrupted", False)

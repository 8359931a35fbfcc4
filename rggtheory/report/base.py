"""What every job's result can do: print as its command does, as LaTeX, and as a figure."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from ..errors import InputError
from ..isolation import isolated
from ..results import Result, text_of
from .headlines import Asked, Headline
from .latex import as_latex, as_markdown
from .quantiles import naming_quantiles
from .text import Block, legend, table


class View(NamedTuple):
    """How one class of result is shown."""

    text: Callable[[Any], list[Block]]
    headlines: Callable[[Asked], list[Headline]]
    figure: str = ""  # what it shows
    panels: Mapping[str, str] = {}  # each kind, and the function in `panels` that draws it
    details: Callable[[Any], list[Block]] | None = None  # what only a verbose report has


class Report(Result):
    """The result of a whole job."""

    view: ClassVar[View]

    @isolated
    def to_text(self, verbose: bool = False) -> str:
        """The report. For thresholds, `verbose` adds the scaled eigenvalues and the theorems that do not apply."""
        if verbose and self.view.details is None:
            raise InputError("this report is whole as it is: leave out verbose")
        with naming_quantiles(getattr(self, "kernel", "")) as quantiles:
            details = self.view.details(self) if verbose and self.view.details else []
            blocks = [*self.view.text(self), *details, _intervals(self)]
        text = "\n\n".join("\n".join(block) for block in blocks if block)
        return "\n\n".join(filter(None, [text, "\n".join(legend(quantiles.levels(text)))]))

    def __str__(self) -> str:
        return self.to_text()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def headlines(self) -> list[Headline]:
        """The main answers."""
        return self.view.headlines(Asked())

    @isolated
    def to_latex(self) -> str:
        """The main answers, ready to paste. Notes become comments. It needs amsmath."""
        return as_latex(self)

    @isolated
    def _repr_markdown_(self) -> str:
        return as_markdown(self)

    def plot(self, ax: Any = None, kind: str | None = None, **options: Any) -> Any:
        """Draw on these matplotlib axes, or on new ones, and return them. `kind` picks one panel of a spectrum."""
        from .figures import plot

        return plot(self, ax, kind, options)


def _intervals(result: Report) -> Block:
    rows = [[key, text_of(x.low), text_of(x.high), x.kind] for key, x in vars(result).get("enclosures", {}).items()]
    return table([["enclosure of", "from", "to", "kind"], *rows]) if rows else []

"""The parts of a page. All their text is plain, and the template escapes it."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import jinja2
import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from beamcore.common.installation import __version__

_STYLE: Any = {"font.size": 10, "svg.hashsalt": "beamcore", "axes.axisbelow": True}
_INCHES = 5.4  # of a plot that is half the page wide


@dataclass(frozen=True)
class Score:
    label: str
    value: str
    detail: str = ""
    is_selection_score: bool = False


@dataclass(frozen=True)
class Named:
    """A table's cell with a short name, and its full one below."""

    name: str
    detail: str = ""


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    source: str
    is_wide: bool

    @classmethod
    def drawn(
        cls,
        title: str,
        caption: str,
        draw: Callable[..., object],
        *,
        height: float = 3.8,
        is_wide: bool = False,
    ) -> Self:
        """`draw` is called with ``ax=``."""
        image = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables have the names too
            figure = Figure(((1 + is_wide) * _INCHES, height), layout="constrained")
            draw(ax=figure.subplots())
            metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
            figure.savefig(image, format="svg", dpi=150, metadata=metadata)
        source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
        return cls(title, caption, source, is_wide)


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame
    caption: str = ""
    is_folded: bool = True

    @property
    def rows(self) -> list[list[tuple[Any, bool]]]:
        """Each cell, and whether it is a number."""
        return [
            [(_as_shown(cell), number) for cell, number in zip(row, self.are_numbers, strict=True)]
            for row in self.frame.itertuples(index=False)
        ]

    @property
    def are_numbers(self) -> list[bool]:
        return [kind.kind in "iuf" for kind in self.frame.dtypes]


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    scores: Sequence[Score] = ()
    formula: str = ""
    items: Sequence[str] = ()
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = field(default_factory=list)


def render(title: str, subtitle: str, sections: Sequence[Section | None]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("beamcore.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template("template.html").render(
        title=title, subtitle=subtitle, sections=filter(None, sections), version=__version__
    )


def rows_height(n_rows: int) -> float:
    """In inches, of a plot with a feature on each row."""
    return max(2.2, 1.1 + 0.2 * n_rows)


def _as_shown(cell: Any) -> Any:
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:#.3g}" if abs(cell) < 100 else f"{cell:,.0f}"
    return f"{cell:,}" if isinstance(cell, int) else cell

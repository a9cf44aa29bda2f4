"""What one particular study can add to the automatic report."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from evenhand.reporting.results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Extension(NamedTuple):
    #: The condition under which its passages and its section are shown.
    condition: str
    applies: Callable[[Results], bool]
    passages: ModuleType
    figures: Callable[[Results], Iterator[tuple[str, "Figure"]]]
    #: Markdown, to follow the report's results.
    section: str
    #: A sentence for a replication package.
    credit: str

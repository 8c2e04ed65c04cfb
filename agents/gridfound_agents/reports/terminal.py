"""Results in a terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gridfound_env.plumbing.notices import printable

from ..results import AnyResult
from .glossary import Sheet
from .sheets import headline, sheets


def print_results(results: AnyResult) -> None:
    print_sheets(sheets(results, with_behaviour=True), headline(results))


def print_sheets(shown: Iterable[Sheet], last_line: str = "") -> None:
    console = Console()

    def text(words: str, style: str = "") -> Text:
        # As `Text`, brackets in a name are not taken for markup.
        return Text(
            printable(words).encode(console.encoding, "replace").decode(console.encoding), style
        )

    for sheet in shown:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, name in enumerate(sheet.header):
            table.add_column(text(name), justify="right" if index else "left", overflow="fold")
        for row in sheet.rows:
            table.add_row(*map(text, row))
        console.print(text(f"{sheet.title}. {sheet.note}" if sheet.note else sheet.title, "bold"))
        console.print(table, "")
    if last_line:
        console.print(text(last_line, "bold"), soft_wrap=True)

"""Which of a Table's rows are shown, and in what order."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from a2ui_gateway.extended.values import NUMERIC, Style, instant, items_of, picker, style_of
from a2ui_gateway.rendering.controls import Button, Field
from a2ui_gateway.rendering.helpers import Ui
from a2ui_gateway.surface.coercion import to_number
from a2ui_gateway.surface.data import digest

MOST_COLUMNS, MOST_ACTIONS, MOST_WORDS = 100, 10, 12
DIGITS = re.compile(r"[0-9]+")
ACCENTS = re.compile("[\u0300-\u036f]")


class Column(Struct):
    field: str
    label: str
    pick: Callable[[Any], Any]
    style: Style
    align: str
    order: str = ""
    """Ascending or descending, on the column that the rows are sorted by."""
    next_sort: str = ""
    """What a click on its heading sets the sort to."""


class Row(Struct):
    cells: list[tuple[str, str | bool]]
    """The alignment and the text, or a truth value."""
    buttons: list[tuple[Any, Button]]


class Table(Struct):
    columns: list[Column]
    rows: list[Row]
    sort: Field | None
    search: Field | None
    page: Field
    steps: list[tuple[str, bool]]
    """For the first, previous, next and last page: the value that goes there, and whether that is a move."""
    first: str
    last: str
    total: str
    unfiltered: int


def table(ui: Ui, props: Any) -> Table:
    items, live = items_of(props.rows), ui.audience.base is not None
    columns = [_column(ui, at, each, items) for at, each in enumerate(props.columns[:MOST_COLUMNS])]
    if len(props.columns) > MOST_COLUMNS or len(props.rowActions) > MOST_ACTIONS:
        ui.report("columns", f"a Table shows {MOST_COLUMNS} columns and {MOST_ACTIONS} row actions at most")
    size = int(props.pageSize) if live else len(items) or 1

    usual = f"{props.sortOrder}:{props.sortBy}" if props.sortBy else ""
    sort = ui.view("sort", usual) if props.sortable and live else None
    search = ui.view("filter") if props.filterable and live else None
    sorting, words = sort.value if sort else usual, search.value if search else ""
    shown: Sequence[int] = range(len(items))
    if words.strip():
        shown = _matching(ui, items, columns, _folded(words).split()[:MOST_WORDS])
    shown = _sorted(items, shown, columns, sorting, ui)

    # A page number holds only for the sort and filter under which it was chosen.
    page, under = ui.view("page"), f"{digest([sorting, words]):x}"
    chosen, _, when = page.value.partition(":")
    last = max(0, (len(shown) - 1) // size)
    at = min(int(chosen), last) if when == under and chosen.isdecimal() and len(chosen) < 10 else 0
    steps = [(f"{to}:{under}", to != at) for to in (0, max(at - 1, 0), min(at + 1, last), last) if last]

    rows = [_row(ui, props, columns, items, index) for index in shown[at * size : (at + 1) * size]]
    write = Style(ui.audience.locale, "number")
    first, final, total = write(at * size + 1), write(at * size + len(rows)), write(len(shown))
    return Table(columns, rows, sort, search, page, steps, first, final, total, len(items))


def _column(ui: Ui, at: int, given: Any, items: list[Any]) -> Column:
    style = style_of(ui, f"columns/{at}/", given.format, given.currency, given.decimals, given.dateFormat)
    pick = picker(given.field)
    kinds = {type(pick(item)) for item in items[:20]} - {type(None)}
    numbers = style.format in NUMERIC or (kinds and kinds <= {int, float})
    align = given.align or ("end" if numbers else "start")
    return Column(given.field, given.label or given.field, pick, style, align)


def _row(ui: Ui, props: Any, columns: list[Column], items: list[Any], index: int) -> Row:
    values = [(column, column.pick(items[index])) for column in columns]
    cells = [
        (column.align, value if type(value) is bool else ui.counted(column.style(value)))
        for column, value in values
    ]
    scope = ui.row("rows", index) if props.rowActions else None
    if props.rowActions and not scope:
        ui.report("rows", "rowActions need rows that are bound to a path")
    actions = props.rowActions[:MOST_ACTIONS] if scope else ()
    return Row(cells, [(each, ui.button(each.action, scope)) for each in actions if each.action])


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else ACCENTS.sub("", normalize("NFKD", text)).casefold()


def _matching(ui: Ui, items: list[Any], columns: list[Column], words: list[str]) -> list[int]:
    """Every word is somewhere in the row, as it is shown or as it is stored."""
    texts = []
    for column in columns:
        values = list(map(column.pick, items))
        for style in dict.fromkeys([Style(column.style.locale), column.style]):
            plain = style.format == "text"
            texts.append([each if plain and type(each) is str else style(each) for each in values])
            ui.counted("")
    lines = (_folded("\n".join(cells)) for cells in zip(*texts, strict=True))
    return [index for index, line in enumerate(lines) if all(map(line.__contains__, words))]


def _sorted(
    items: list[Any], shown: Sequence[int], columns: list[Column], sorting: str, ui: Ui
) -> Sequence[int]:
    """Also tells each column its order. Equal values keep the agent's order, and blanks go last."""
    direction, _, field = sorting.partition(":")
    by = next((column for column in columns if column.field == field and direction), None)
    for column in columns:
        column.next_sort = f"ascending:{column.field}"
    if by:
        by.order = "descending" if direction == "descending" else "ascending"
        by.next_sort = f"descending:{field}" if by.order == "ascending" else by.next_sort
    elif not field:
        return shown
    pick, style = (by.pick, by.style) if by else (picker(field), Style(ui.audience.locale))
    measure = instant if style.format == "date" else to_number
    numbers: dict[int, float] = {}
    texts: dict[int, str] = {}
    blanks = []
    for index in shown:
        value = pick(items[index])
        if value is None or value == "":
            blanks.append(index)
        elif (number := value if type(value) is int else measure(value)) is not None:
            numbers[index] = number
        else:
            # Padded, so that "No. 9" comes before "No. 10".
            texts[index] = DIGITS.sub(_padded, _folded(style(value)[:200]))
    down = direction == "descending"
    return [
        *sorted(numbers, key=numbers.__getitem__, reverse=down),
        *sorted(texts, key=texts.__getitem__, reverse=down),
        *blanks,
    ]


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(16)

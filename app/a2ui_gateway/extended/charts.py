"""A Chart's geometry. Places are percentages, so it takes any width while its text keeps its size."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from math import cos, sin, tau
from typing import Any

from msgspec import Struct

from a2ui_gateway.extended import axes
from a2ui_gateway.extended.values import Style, instant, items_of, picker, style_of
from a2ui_gateway.rendering.helpers import Ui
from a2ui_gateway.surface.coercion import to_number

MOST_SERIES, COLOURS, MOST_MARKS, BUCKETS, LISTED, LARGEST = 16, 8, 160, 240, 500, 1e300
Values = list[float | None]


class Series(Struct):
    label: str
    values: Values
    tops: Values = []
    bases: list[float] = []
    line: str = ""
    area: str = ""
    bars: list[tuple[float, float, float, float, str]] = []
    """Across and along the value axis, a start and a size each; then the tooltip."""
    dots: list[tuple[float, float, str]] = []


class Slice(Struct):
    label: str | None
    """None for the smallest ones together."""
    value: str
    share: str
    path: str


class Chart(Struct):
    series: list[Series]
    keys: list[Any]
    key_style: Style
    style: Style
    empty: bool
    sideways: bool = False
    ticks: list[tuple[float, str, bool]] = []
    """A place on the value axis, its label, and whether it is zero."""
    labels: list[tuple[float, str, int]] = []
    widest: str = ""
    """The label that the left margin must hold."""
    slices: list[Slice] = []

    def rows(self) -> Iterator[list[str]]:
        for at, key in enumerate(self.keys[:LISTED]):
            yield [self.key_style(key)[:200], *(_short(self.style, each.values[at]) for each in self.series)]

    def ranges(self) -> Iterator[dict[str, str]]:
        for each in self.series:
            if known := [value for value in each.values if value is not None]:
                facts = {"low": min(known), "high": max(known), "last": known[-1]}
                yield {"name": each.label} | {key: _short(self.style, value) for key, value in facts.items()}


def chart(ui: Ui, props: Any) -> Chart:
    items = items_of(props.data)
    if len(props.series) > MOST_SERIES:
        ui.report("series", f"a Chart shows {MOST_SERIES} series at most")
    series = [
        Series((each.label or each.field)[:200], [*map(_number, map(picker(each.field), items))])
        for each in props.series[: 1 if props.type == "pie" else MOST_SERIES]
    ]
    keys = [*map(picker(props.labelField), items)] if props.labelField else [*range(1, len(items) + 1)]
    dated = bool(keys) and instant(keys[0]) is not None
    result = Chart(
        series,
        keys,
        style_of(ui, "", "date" if dated else "text", "", None, props.dateFormat),
        style_of(ui, "", props.format, props.currency, props.decimals, ""),
        empty=all(value is None for each in series for value in each.values),
    )
    if props.type == "pie" and not result.empty:
        _slice(result)
    elif not result.empty:
        _plot(result, props.type, props.stacked and props.type != "line", dated)
    ui.counted("")
    return result


def _number(value: Any) -> float | None:
    number = None if type(value) is bool else to_number(value)
    return number if number is None or -LARGEST < number < LARGEST else LARGEST * (1 if number > 0 else -1)


def _short(style: Style, value: float | None) -> str:
    extreme = value and (abs(value) >= 1e18 or (abs(value) < 5e-3 and style[1:4] == ("number", None, None)))
    return f"{value:.4g}" if extreme else style(value)


def _slice(chart: Chart) -> None:
    """Only what is above zero can be a share of a whole."""
    parts = [(at, value) for at, value in enumerate(chart.series[0].values) if value and value > 0]
    total, chart.empty = sum(value for _, value in parts), not parts
    named: list[tuple[str | None, float]] = []
    rest = sorted(parts, key=lambda part: -part[1])[COLOURS - 1 :] if len(parts) > COLOURS else []
    small = {at for at, _ in rest}
    named += [(chart.key_style(chart.keys[at])[:200], value) for at, value in parts if at not in small]
    named += [(None, sum(value for _, value in rest))] * bool(rest)
    start, percent = 0.0, Style(chart.style.locale, "percent", decimals=0)
    for label, value in named:
        share = value / total
        # In two arcs, since one cannot go all the way round.
        first, middle, last = (
            f"{50 + 49 * sin(tau * turn):.2f} {50 - 49 * cos(tau * turn):.2f}"
            for turn in (start, start + share / 2, start + share)
        )
        path = f"M{'50 50L' * (len(named) > 1)}{first}A49 49 0 0 1 {middle}A49 49 0 0 1 {last}Z"
        written = percent._replace(decimals=int(share < 0.01))(share)
        chart.slices.append(Slice(label, _short(chart.style, value), written, path))
        start += share


def _plot(chart: Chart, kind: str, stacked: bool, dated: bool) -> None:
    count, series = len(chart.keys), chart.series
    _stack(series, stacked, kind)
    known = [top for each in series for top in each.tops if top is not None]
    low, high = min(known), max(known)
    if kind != "line" or 0 < low < high / 3 or low / 3 < high < 0:
        low, high = min(low, 0), max(high, 0)

    sample = [chart.key_style(key) for key in chart.keys[:: count // 40 + 1]]
    longest = max(axes.width(text[:40]) for text in sample)
    # Names are not skipped as dates or numbers may be, so long ones go down the side.
    named = not dated and to_number(chart.keys[0]) is None
    chart.sideways = kind == "bar" and named and count <= 40 and count * (longest + 1) > 48
    whole = all(top == int(top) for top in known)
    scale = axes.scale(low, high, chart.style, whole, 3 if chart.sideways else 5)
    chart.ticks = [(round(scale.share(value), 2), text, not value) for value, text in scale.ticks]

    places = (
        [(at + 0.5) / count * 100 for at in range(count)] if kind == "bar" else _places(chart.keys, dated)
    )
    chosen = [(at, 2) for at in range(count)] if chart.sideways else axes.labelled(places, min(longest, 22))
    chart.labels = [
        (round(places[at], 2), axes.shortened(chart.key_style(chart.keys[at]), 22), rank)
        for at, rank in chosen
    ]
    chart.widest = max(
        (each[1] for each in (chart.labels if chart.sideways else chart.ticks)), key=axes.width
    )
    for number, each in enumerate(series):
        if kind != "bar":
            _draw_line(chart, each, places, scale, kind == "area")
        elif count * len(series) <= MOST_MARKS or chart.sideways:
            _draw_bars(chart, each, scale, *((0, 1) if stacked else (number, len(series))))
        else:
            _draw_columns(each, scale, *((0, 1) if stacked else (number, len(series))))


def _stack(series: list[Series], stacked: bool, kind: str) -> None:
    """Bars grow from zero both ways. An area lies on the one before it, whatever its sign."""
    count = len(series[0].values)
    above, below = [0.0] * count, [0.0] * count
    for each in series:
        each.tops, each.bases = list(each.values), [0.0] * count
        for at, value in enumerate(each.values) if stacked else ():
            if value is not None:
                pile = below if value < 0 and kind == "bar" else above
                each.bases[at] = pile[at]
                each.tops[at] = pile[at] = pile[at] + value


def _places(keys: list[Any], dated: bool) -> list[float]:
    """Dates or numbers that rise or fall all the way are placed to scale, and anything else evenly."""
    measured: list[Any] = [*map(instant if dated else _number, keys)]
    if (
        None in measured
        or len({after > before for before, after in pairwise(measured) if after != before}) != 1
    ):
        measured = [*range(len(keys))]
    first, span = measured[0], measured[-1] - measured[0]
    return [(each - first) / span * 100 if span else 50 for each in measured]


def _tip(chart: Chart, series: Series, at: int) -> str:
    name = f" · {series.label}" * (len(chart.series) > 1)
    return f"{chart.key_style(chart.keys[at])[:200]}{name}: {_short(chart.style, series.values[at])}"


def _draw_bars(chart: Chart, series: Series, scale: axes.Scale, lane: int, lanes: int) -> None:
    band = 100 / len(series.tops)
    size = min(band * 0.72 / lanes, 100 if chart.sideways else 11)
    gap = size * 0.05 * (lanes > 1)
    for at, top in enumerate(series.tops):
        if top is not None:
            start, end = sorted((scale.share(series.bases[at]), scale.share(top)))
            across = (at + 0.5) * band + (lane - lanes / 2) * size + gap
            box = round(across, 2), round(size - 2 * gap, 2), round(start, 2), round(end - start, 2)
            series.bars.append((*box, _tip(chart, series, at)))


def _draw_columns(series: Series, scale: axes.Scale, lane: int, lanes: int) -> None:
    """Too many bars to tell apart: each column spans the extremes of those that fall in it."""
    count = len(series.tops)
    columns = min(count, BUCKETS)
    size, parts = 1000 / columns / lanes, []
    for column in range(columns):
        run = range(column * count // columns, (column + 1) * count // columns)
        ends = [end for at in run if (top := series.tops[at]) is not None for end in (top, series.bases[at])]
        if ends:
            top, bottom = (1000 - 10 * scale.share(end) for end in (max(ends), min(ends)))
            left, wide = (column * lanes + lane) * size, size * 0.85
            parts.append(f"M{left:.1f} {top:.0f}h{wide:.1f}V{bottom:.0f}h{-wide:.1f}z")
    series.area = "".join(parts)


def _draw_line(chart: Chart, series: Series, places: list[float], scale: axes.Scale, filled: bool) -> None:
    def points(run: Sequence[int], values: Sequence[Any]) -> str:
        return " ".join(f"{places[at] * 10:.0f} {1000 - 10 * scale.share(values[at]):.0f}" for at in run)

    few = len(places) <= 31 and len(places) * len(chart.series) <= MOST_MARKS
    for run in _runs(series.tops, places):
        series.line += f"M{points(run, series.tops)}{'h0' * (len(run) == 1)}"
        if filled:
            floor = run if any(series.bases[at] for at in run) else [run[0], run[-1]]
            series.area += f"M{points(run, series.tops)} {points(floor[::-1], series.bases)}z"
        for at in run if few else ():
            top = scale.share(series.tops[at] or 0)
            series.dots.append((round(places[at], 2), round(top, 2), _tip(chart, series, at)))


def _runs(values: Values, places: list[float]) -> list[list[int]]:
    """The points to join. A missing value breaks the line; of many close points, the extremes stay."""
    kept: list[int | None] = [None if value is None else at for at, value in enumerate(values)]
    if len(values) > 2 * BUCKETS:
        kept, height = [], lambda at: values[at] or 0
        for _, close in groupby(range(len(values)), lambda at: int(places[at] * BUCKETS / 100)):
            known = [at for at in close if values[at] is not None]
            kept += sorted({min(known, key=height), max(known, key=height)}) if known else [None]
    runs = (list(run) for _, run in groupby(kept, lambda at: at is None))
    return [[at for at in run if at is not None] for run in runs if run[0] is not None]

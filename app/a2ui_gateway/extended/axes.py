"""Round numbers for a chart's value axis, and the labels that fit along the other."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import pairwise

from babel.numbers import format_compact_currency, format_compact_decimal
from msgspec import Struct

from a2ui_gateway.extended.values import Style

WIDE = 88
"""Characters that fit along a chart of full width. The stylesheet shows fewer labels on a narrower one."""


class Scale(Struct):
    low: float
    high: float
    ticks: list[tuple[float, str]]

    def share(self, value: float) -> float:
        """From 0 at the lowest tick to 100 at the highest."""
        return (value - self.low) / (self.high - self.low) * 100


def scale(low: float, high: float, style: Style, whole: bool, steps: int) -> Scale:
    """`whole` says that every value is a whole number, so that no tick needs a fraction."""
    if high - low <= max(abs(low), abs(high)) * 1e-12 + 1e-300:
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-290 else (0, 1)
    least, most = Decimal(repr(low)), Decimal(repr(high))
    rough = (most - least) / steps
    power = Decimal(1).scaleb(rough.adjusted())
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
    step = max(step, Decimal(1)) if whole and style.format != "percent" else step
    first, last = (least / step).to_integral(ROUND_FLOOR), (most / step).to_integral(ROUND_CEILING)
    ticks = [step * number for number in range(int(first), int(last) + 1)]
    labels = _labels(ticks, step, style)
    return Scale(float(ticks[0]), float(ticks[-1]), list(zip(map(float, ticks), labels, strict=True)))


def _labels(ticks: list[Decimal], step: Decimal, style: Style) -> list[str]:
    largest = max(map(abs, ticks))
    if largest >= 10**15 or step.adjusted() < -9:
        return [f"{tick.normalize():e}" if tick else "0" for tick in ticks]
    if largest >= 10_000 and step * 100 >= largest and style.format != "percent":
        if style.currency:
            return [
                format_compact_currency(each, style.currency, locale=style.locale, fraction_digits=2)
                for each in ticks
            ]
        return [format_compact_decimal(each, locale=style.locale, fraction_digits=2) for each in ticks]
    digits = max(0, -step.adjusted() - 2 * (style.format == "percent"))
    return [style._replace(decimals=digits)(float(tick)) for tick in ticks]


def width(text: str) -> int:
    """Roughly, in Latin characters."""
    return len(text) + sum(each > "\u2e7f" for each in text)


def shortened(text: str, most: int) -> str:
    while width(text := text[: most + 1]) > most:
        text = text[:-2].rstrip() + "…"
    return text


def labelled(places: Sequence[float], longest: int) -> list[tuple[int, int]]:
    """Which points get a label, each with how many times the chart may halve in width before it must go."""
    gap = (longest + 2) / WIDE * 100
    if all(after - before >= gap for before, after in pairwise(places)):
        chosen = list(range(len(places)))
    else:
        gap, chosen = max(gap, 9), [0]
        for index, place in enumerate(places):
            if place - places[chosen[-1]] >= gap:
                chosen.append(index)
    ranks = dict.fromkeys(chosen, 0)
    for rank, factor in ((1, 1.45), (2, 2.5)):
        kept: list[int] = []
        for index in chosen:
            if not kept or places[index] - places[kept[-1]] >= (longest + 2) / WIDE * 100 * factor:
                kept.append(index)
        ranks |= dict.fromkeys(chosen := kept, rank)
    return list(ranks.items())

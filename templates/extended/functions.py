"""What this folder's templates call. catalog.json declares none of them, so no agent can."""

from babel.units import format_unit

from a2ui_gateway.extended.charts import chart as chart
from a2ui_gateway.extended.tables import table as table


def file_size(size: int, locale: str) -> str:
    unit, name = (1e6, "megabyte") if size >= 999_950 else (1e3, "kilobyte")
    return format_unit(max(size / unit, 0.1), f"digital-{name}", "short", "#,##0.#", locale)

"""The command's logs, on standard error."""

import logging
import re
import sys
import traceback
from textwrap import indent
from typing import Any

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

log = logging.getLogger(__package__)
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def start_logging(log_format: str) -> None:
    structured = log_format == "json" or (log_format == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(
        _Json(
            "%(levelname)s %(name)s %(process)d %(message)s",
            rename_fields={"levelname": "level", "name": "logger"},
            reserved_attrs=[*RESERVED_ATTRS, "color_message"],
            timestamp="time",
        )
        if structured
        else _Text("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    (logging.getLogger("a2ui_gateway") if structured else log).setLevel(logging.INFO)
    access = logging.getLogger("uvicorn.access")
    access.setLevel(logging.INFO)
    access.addFilter(_without_query)


def _without_query(record: logging.LogRecord) -> bool:
    """A query names a conversation, and may hold a token."""
    assert isinstance(record.args, tuple)
    _, method, target, _, status = record.args
    path = str(target).partition("?")[0][:200]
    record.msg, record.args = "%s %s %s", (method, path, status)
    vars(record).update(method=method, path=path, status=status)
    return True


class _Json(JsonFormatter):
    def formatException(self, info: Any) -> str:
        """Where it happened, without its message, which may quote what a visitor typed."""
        return "".join([*traceback.format_tb(info[2]), info[0].__name__])


class _Text(logging.Formatter):
    """An agent's words can neither pass for a line of the log nor drive the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        line, *trace = map(_escaped, super().format(record).split("\n"))
        return "\n".join([line, *(indent(each, "    ") for each in trace)])

    def formatMessage(self, record: logging.LogRecord) -> str:
        return _escaped(super().formatMessage(record))


def _escaped(text: str) -> str:
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)

"""Checks on inputs and buttons."""

from typing import Any

from msgspec import Struct

from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.surface.bindings import Binding, Compiler, with_sight
from a2ui_gateway.surface.coercion import to_bool
from a2ui_gateway.surface.scope import Pending, Scope, Sight


class Failure(Struct, frozen=True):
    message: str
    """Empty when the agent gave none."""
    severity: str = "error"
    """Only an error blocks; the others are "warning" and "info"."""


class Check:
    def __init__(self, rule: Any, pointer: str, compiler: Compiler) -> None:
        if not isinstance(rule, dict) or "condition" not in rule:
            raise ExpressionError("a check needs a condition")
        condition = compiler.compile(rule["condition"])
        self._from_data = isinstance(condition, Binding)
        self._condition = with_sight(Sight.ALL, condition)
        self._message = compiler.compile(rule.get("message"))
        self._pointer = pointer

    def failure(self, scope: Scope) -> Failure | None:
        """A check that waits for the agent passes; one that cannot be evaluated fails."""
        try:
            result = self._condition(scope)
            if to_bool(result):
                return None
            details = result if isinstance(result, dict) else {}
            own, rule = details.get("message"), self._message(scope)
            message = (own or rule) if self._from_data else (rule or own)
            severity = details.get("severity")
            return Failure(
                scope.reader.text(message), severity if severity in ("warning", "info") else "error"
            )
        except Pending:
            return None
        except ExpressionError as error:
            scope.reader.errors.append((self._pointer, str(error)))
            return Failure("")

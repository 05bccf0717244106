"""A problem as it is told to a developer."""

from msgspec import Struct

from a2ui_gateway.protocol.problems import Problem


class Finding(Struct, frozen=True):
    """A problem and its place. `line` and `message` count from 1, and are None where there is none."""

    line: int | None
    message: int | None
    severity: str
    surface: str
    pointer: str
    code: str
    cause: str

    def describe(self, source: str) -> str:
        """One line, which begins as a compiler's does so that editors can follow it."""
        where = [
            f"message {self.message}" if self.message else "",
            f"surface {self.surface[:80]}" if self.surface else "",
            f"at {self.pointer}" if self.pointer else "",
        ]
        place = ", ".join(filter(None, where))
        text = f"{source}{f':{self.line}' if self.line else ''}: {self.severity}: {self.cause}"
        return printable(f"{text} ({place})" if place else text)


def printable(text: str) -> str:
    """An agent's text must not start a line or steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def finding(problem: Problem, message: int, line: int = 0) -> Finding:
    severity = "warning" if problem.warning else "error"
    return Finding(
        line or None, message or None, severity, problem.surface, problem.pointer, problem.code, problem.cause
    )


def unreadable(cause: str) -> Finding:
    return Finding(None, None, "error", "", "", "UNREADABLE", cause)

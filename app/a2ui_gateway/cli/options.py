"""Command-line options and environment variables, made from the settings' own definitions."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import click
import msgspec
from msgspec import Struct, inspect

from a2ui_gateway.protocol.limits import Limits

S = TypeVar("S", bound=Struct)
F = TypeVar("F", bound=Callable[..., Any])


def options(
    *structs: type[Struct], only: Collection[str] = (), without: Collection[str] = ()
) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        every = [pair for struct in structs for pair in _fields(struct, only, without)]
        for name, field in reversed(every):
            command = _option(name, field)(command)
        return command

    return decorate


def gather(struct: type[S], values: dict[str, Any]) -> S:
    """The struct that a command's option values describe."""
    given = {name: values[name] for name in struct.__struct_fields__ if name in values}
    if "limits" in struct.__struct_fields__:
        given["limits"] = limits(values)
    return msgspec.convert(given, struct, dec_hook=lambda _, path: Path(path))


def limits(values: dict[str, Any]) -> Limits:
    return gather(
        Limits,
        {name.removeprefix("max_"): value for name, value in values.items() if name.startswith("max_")},
    )


def _fields(
    struct: type[Struct], only: Collection[str], without: Collection[str]
) -> Iterator[tuple[str, inspect.Field]]:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    for field in described.fields:
        if field.name in without or (only and field.name not in only):
            continue
        if field.name == "limits":
            yield from ((f"max_{name}", each) for name, each in _fields(Limits, (), ()))
        else:
            yield field.name, field


def _option(name: str, field: inspect.Field) -> Callable[[F], F]:
    described = field.type
    assert isinstance(described, inspect.Metadata) and described.extra_json_schema
    flag = ((described.extra or {}).get("option") or name).replace("_", "-")
    kind = described.type
    many = isinstance(kind, inspect.VarTupleType)
    if isinstance(kind, inspect.VarTupleType):
        kind = kind.item_type
    elif isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    return click.option(
        f"--{flag}/--no-{flag}" if isinstance(kind, inspect.BoolType) else f"--{flag}",
        name,
        type=_click_type(kind),
        multiple=many,
        envvar=f"A2UI_GATEWAY_{flag.replace('-', '_').upper()}",
        help=described.extra_json_schema["description"] + " Repeatable." * many,
        **({"required": True} if field.required else {"default": field.default, "show_default": not many}),
    )


def _click_type(kind: inspect.Type) -> Any:
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        ranged: Any = click.IntRange if isinstance(kind, inspect.IntType) else click.FloatRange
        return ranged(kind.ge if kind.gt is None else kind.gt, kind.le, min_open=kind.gt is not None)
    if isinstance(kind, inspect.LiteralType):
        return click.Choice(kind.values)
    if isinstance(kind, inspect.CustomType):
        return click.Path(exists=True, path_type=Path)
    return bool if isinstance(kind, inspect.BoolType) else str

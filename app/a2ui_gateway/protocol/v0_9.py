"""Messages of v0.9 and of v1.0, which grew out of it."""

from math import isfinite
from typing import Any

from msgspec.structs import replace

from .changes import (
    BASIC_CATALOG,
    CallFunction,
    Change,
    Component,
    DeleteData,
    Dialect,
    FunctionResult,
    Json,
    OpenSurface,
    SetComponents,
    SetData,
    ShowRoot,
)
from .limits import Limits
from .shapes import (
    Malformed,
    Refused,
    check_data,
    components_of,
    escape_key,
    kind_of,
    optional,
    path_at,
    required,
    theme_of,
    too_deep,
)
from .v0_8 import context_of
from .versions import V1_0, canonical_catalog

_BARE_CALL_KEYS = frozenset({"call", "args", "returnType", "catalogId", "callableFrom"})
_MIXINS = ("checks", "accessibility", "catalogId", "metadata")


class Decoder:
    """Decodes one message. `prefixed` says that it writes `@path` and `@call`, so a bare `path` is data."""

    def __init__(self, dialect: Dialect, prefixed: bool, limits: Limits, number: int) -> None:
        self.dialect = dialect
        self.v1_0 = dialect in V1_0
        self.prefixed = prefixed
        self.path_key, self.call_key = ("@path", "@call") if prefixed else ("path", "call")
        self.limits = limits
        self.number = number

    def create_surface(self, body: Json, surface: str) -> list[Change]:
        catalog = _catalog(body, "catalogId") or (None if self.v1_0 else BASIC_CATALOG)
        send = optional(body, "sendDataModel", bool) or False
        opened = OpenSurface(surface, self.dialect, catalog, theme_of(body.get("theme")), send, self.v1_0)
        changes: list[Change] = [opened, ShowRoot(surface, "root")]
        if body.get("components") is not None:
            changes += self.update_components(body, surface)
        if (data := optional(body, "dataModel", dict)) is not None:
            check_data(data, 0, self.limits, "dataModel")
            changes.append(SetData(surface, (), data))
        return changes

    def update_components(self, body: Json, surface: str) -> list[Change]:
        components = components_of(body, self.limits, self.number, self.component)
        labels = [_label(each) for each in components if each.type == "Button" and _has_own_text(each)]
        return [SetComponents(surface, components + labels)]

    def update_data_model(self, body: Json, surface: str) -> list[Change]:
        path = path_at(body, "path") if body.get("path") is not None else ()
        if "value" not in body:
            # Leaving the value out deletes, so a misnamed one must not pass for that.
            if strays := body.keys() - {"surfaceId", "path", "op"}:
                raise Malformed(f"the data belongs under value, not {min(strays)[:80]}", "value")
            return [DeleteData(surface, path)]
        value = body["value"]
        if value is None and (self.v1_0 or not path):
            return [DeleteData(surface, path)]
        check_data(value, len(path), self.limits, "value")
        return [SetData(surface, path, value)]

    def call_function(self, body: Json) -> list[Change]:
        call_id = required(body, "functionCallId", str)
        written = required(body, "callFunction", dict)
        try:
            call = self.call(written, 0, 0)
        except Malformed as error:
            raise error.under("callFunction") from None
        return [CallFunction(optional(body, "surfaceId", str), self.dialect, call_id, call)]

    def function_response(self, body: Json) -> list[Change]:
        call_id = required(body, "functionCallId", str)
        if (error := body.get("error")) is not None:
            said = error.get("message") or error.get("code") if isinstance(error, dict) else error
            return [FunctionResult(call_id, error=said if said and isinstance(said, str) else "failed")]
        check_data(body.get("value"), 0, self.limits, "value")
        return [FunctionResult(call_id, body.get("value"))]

    def component(self, _id: str, entry: Json) -> tuple[str, Json, str | None]:
        type_ = required(entry, "component", str)
        props: Json = {}
        catalog = None
        for key, value in entry.items():
            if key == "id" or key == "component" or value is None:
                continue
            name = self.mixin(key, entry) if key[:1] == "@" else key
            if self.v1_0 and name == "catalogId":
                catalog = _catalog(entry, key)
            elif type(value) is str and name != "checks":
                props[name] = value
            elif not (self.v1_0 and name == "metadata" and _is_metadata(value)):
                try:
                    props[name] = self.property(name, value)
                except Malformed as error:
                    raise error.under(key) from None
        if type_ == "ChoicePicker" and props.get("variant") == "singleSelection":
            props["variant"] = "mutuallyExclusive"
        elif type_ == "Button" and "action" in props and not _is_action(props["action"]):
            raise Malformed('an action must be {"event": {"name": ...}} or {"functionCall": ...}', "action")
        return type_, props, catalog

    def mixin(self, key: str, entry: Json) -> str:
        name = key[1:]
        if name not in _MIXINS:
            return escape_key(key)
        if name in entry:
            raise Malformed(f"{key} and {name} are both given; keep one", key)
        return name

    def property(self, name: str, value: Any) -> Any:
        if name == "checks":
            return self.checks(value)
        if name == "action" and isinstance(value, dict):
            # Drafts, and models that learnt from them, leave the wrapper out.
            if isinstance(value.get("name"), str) and value.keys() <= {"name", "context", "userMessage"}:
                return {"event": self.event(value, 0, 0)}
            if self.call_key in value:
                return {"functionCall": self.call(value, 0, 0)}
        return self.value(value, 0, 0)

    def checks(self, rules: Any) -> list[Json]:
        if not isinstance(rules, list):
            raise Malformed(f"checks must be a list, not {kind_of(rules)}")
        checks = []
        for index, rule in enumerate(rules):
            try:
                if not isinstance(rule, dict) or rule.keys().isdisjoint(("condition", "call", "@call")):
                    raise Malformed("a check must be an object with a condition")
                check = self.fields({key: rule[key] for key in ("condition", "message") if key in rule}, 0, 0)
                if "condition" not in check:
                    check["condition"] = self.call(rule, 0, 0)
            except Malformed as error:
                raise error.under(index) from None
            checks.append(check)
        return checks

    def value(self, value: Any, depth: int, calls: int) -> Any:
        """`depth` counts the lists and objects around `value`, and `calls` the calls."""
        if isinstance(value, dict):
            return self.object(value, depth, calls)
        if not isinstance(value, list):
            if not isinstance(value, str | int) and not (isinstance(value, float) and isfinite(value)):
                check_data(value, 0, self.limits)
            return value
        if depth >= self.limits.depth:
            raise too_deep(self.limits)
        items: list[Any] = []
        try:
            for each in value:
                items.append(each if type(each) is str else self.value(each, depth + 1, calls))
        except Malformed as error:
            raise error.under(len(items)) from None
        return items

    def object(self, value: Json, depth: int, calls: int) -> Json:
        if "componentId" in value and len(value) == 2 and ("path" in value or "@path" in value):
            key = "path" if "path" in value else "@path"
            path_at(value, key)
            return {"componentId": required(value, "componentId", str), "path": value[key]}
        if self.path_key in value and (self.prefixed or len(value) == 1):
            path_at(value, self.path_key)
            return {"@path": value[self.path_key]}
        if self.call_key in value and (self.prefixed or _is_bare_call(value)):
            return self.call(value, depth, calls)
        if depth >= self.limits.depth:
            raise too_deep(self.limits)
        event = value.get("event")
        if len(value) == 1 and isinstance(event, dict) and isinstance(event.get("name"), str):
            try:
                if depth == 0 or event.keys() <= {"name", "context", "userMessage"}:
                    return {"event": self.event(event, depth + 1, calls)}
            except Malformed as error:
                raise error.under("event") from None
        return self.fields(value, depth + 1, calls)

    def fields(self, value: Json, depth: int, calls: int) -> Json:
        """An object whose keys are only names, even one called `path`."""
        result = {}
        for key, each in value.items():
            name = key
            if key[:1] == "@":
                if not self.v1_0:
                    name = "@" + key
                elif key[1:2] != "@":
                    raise Malformed(f"{key[:80]} is reserved; write @{key[:80]} for a literal key", key)
            try:
                result[name] = each if type(each) is str else self.value(each, depth, calls)
            except Malformed as error:
                raise error.under(key) from None
        return result

    def event(self, written: Json, depth: int, calls: int) -> Json:
        event = {"name": written["name"]}
        if context := context_of(written):
            try:
                event["context"] = self.fields(context, depth, calls)
            except Malformed as error:
                raise error.under("context") from None
        if written.get("userMessage") is not None:
            event |= self.fields({"userMessage": written["userMessage"]}, depth, calls)
        return event

    def call(self, written: Json, depth: int, calls: int) -> Json:
        if calls >= self.limits.expression_depth:
            limit = self.limits.expression_depth
            raise Refused(f"calls are nested more than {limit} deep (max-expression-depth)")
        name = required(written, "call" if "call" in written and "@call" not in written else "@call", str)
        args = optional(written, "args", dict) or {}
        try:
            call = {"@call": name, "args": self.fields(args, depth, calls + 1)}
        except Malformed as error:
            raise error.under("args") from None
        if catalog := _catalog(written, "catalogId"):
            call["catalogId"] = catalog
        return call


def _has_own_text(button: Component) -> bool:
    return "text" in button.props and "child" not in button.props and button.catalog in (None, BASIC_CATALOG)


def _label(button: Component) -> Component:
    """Turn a Button's `text`, which the specification's prose uses and its schema lacks, into a child."""
    button.props["child"] = id_ = f"{button.id}#text"
    return replace(button, id=id_, type="Text", props={"text": button.props.pop("text")})


def _catalog(holder: Json, key: str) -> str | None:
    catalog = optional(holder, key, str)
    return canonical_catalog(catalog) if catalog else None


def _is_bare_call(value: Json) -> bool:
    return isinstance(value["call"], str) and ("args" in value or value.keys() <= _BARE_CALL_KEYS)


def _is_metadata(value: object) -> bool:
    return isinstance(value, dict) and value.keys() <= {"extensions"}


def _is_action(value: object) -> bool:
    match value:
        case {"event": {"name": str()}} | {"functionCall": {"@call": str()}}:
            return True
    return False

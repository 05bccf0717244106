"""Function calls in both directions."""

from collections.abc import Iterable

from a2ui_gateway.agents.interface import User
from a2ui_gateway.conversation.events import Ask, Asked
from a2ui_gateway.conversation.state import State
from a2ui_gateway.conversation.view import View
from a2ui_gateway.protocol import replies
from a2ui_gateway.protocol.changes import CallFunction, Json
from a2ui_gateway.protocol.problems import ExpressionError
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.surface.bindings import Compiler
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.surface.model import Surface
from a2ui_gateway.surface.scope import AgentCall, Reader, Scope, TooLarge

AUTOMATIC_TURNS = 50
"""Turns of calls and answers that may follow one another with no act of the visitor between them."""


def wanted(state: State, views: Iterable[View]) -> dict[tuple[str, str], AgentCall]:
    """The calls that rendering needs and nobody has made, by surface and id."""
    calls = {}
    for view in views:
        for tree in view.asking:
            pending, surface = tree.reader.wanted, tree.surface
            for call_id in pending.keys() & surface.answers.keys():
                del pending[call_id]
            if state.surfaces.live.get(surface.id) is surface:
                calls.update({(surface.id, call_id): call for call_id, call in pending.items()})
        view.asking = {
            tree for tree in view.asking if tree.reader.wanted and tree.surface.number in view.trees
        }
    return calls


def exchange(
    state: State, views: Iterable[View], kit: Kit, turn: str, runner: str, user: User | None
) -> Asked | None:
    """One turn that makes our calls and answers the agent's."""
    calls = wanted(state, views)
    ui = [_answer(state, call, kit) for call in state.calls.values()]
    for (name, call_id), call in calls.items():
        ui.append(call_message(state.surfaces.live[name], call_id, call))
    return (
        Asked(turn, runner, Ask("call", ui=ui, user=user), "", list(calls), list(state.calls)) if ui else None
    )


def call_message(surface: Surface, call_id: str, call: AgentCall) -> Json:
    return replies.call_agent(surface.dialect, surface.id, call_id, call.name, call.args, call.catalog)


def _answer(state: State, call: CallFunction, kit: Kit) -> Json:
    def refuse(code: str, cause: object) -> Json:
        return replies.function_error(call.dialect, call.call_id, code, str(cause))

    def functions(catalog_id: str | None) -> dict[str, Function]:
        catalog = kit.catalogs.get(catalog_id or str(call.call.get("catalogId")))
        return catalog.agent_functions if catalog else {}

    surface = state.surfaces.live.get(call.surface) if call.surface else Surface("", 0, call.dialect)
    if surface is None:
        return refuse("INVALID_FUNCTION_CALL", f"there is no surface {call.surface}")
    try:
        getter = Compiler(functions, kit.limits, built_ins=False).compile(call.call)
    except ExpressionError as error:
        return refuse("INVALID_FUNCTION_CALL", f"{error} (an agent may call only what a catalog opens to it)")
    try:
        return replies.function_value(
            call.dialect, call.call_id, getter(Scope(Reader(surface, "en_US", kit.limits)))
        )
    except (ExpressionError, TooLarge) as error:
        return refuse("EXECUTION_ERROR", error)

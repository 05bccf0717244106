"""The plans of one surface's components, and who refers to whom."""

from collections import Counter
from collections.abc import Iterable
from weakref import WeakValueDictionary

from msgspec.structs import replace

from a2ui_gateway.protocol.changes import Component, Path
from a2ui_gateway.protocol.problems import Problem, unknown
from a2ui_gateway.rendering.catalogs import ComponentType
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.rendering.plans import Plan, make_plan
from a2ui_gateway.rendering.schema import Prop
from a2ui_gateway.surface.bindings import Compiler
from a2ui_gateway.surface.model import Surface, definition
from a2ui_gateway.surface.scope import Scope

THEME = {
    "primaryColor": Prop("text"),
    "font": Prop("text"),
    "iconUrl": Prop("url"),
    "agentDisplayName": Prop("text"),
}
FRAME = ComponentType("Surface", "surface.html", {"id": Prop("text"), "root": Prop("child"), **THEME})
SHARED_UP_TO = 500
"""A surface of more components is unlikely to be sent twice."""
_compiled: WeakValueDictionary[object, Plan] = WeakValueDictionary()


class Blueprint:
    def __init__(self, surface: Surface, kit: Kit) -> None:
        self.surface = surface
        self.kit = kit
        self.plans: dict[str, Plan] = {}
        self.referrers: dict[str, dict[str, None]] = {}
        self.shared: set[str] = set()
        """Components that are named more than once. Only they can repeat an id or close a cycle."""
        self._mentions: Counter[str] = Counter()
        self._numbers: dict[str, int] = {}
        self._basis: object = None
        self.frame = self._plan_frame()

    def update(self, changed: set[str], frame: bool) -> set[str]:
        """Follow the surface. Returns the components whose instances must be drawn again."""
        surface = self.surface
        if frame:
            self.frame = self._plan_frame()
        basis = (surface.catalog, surface.asks_agent, surface.root)
        if basis != self._basis:
            self._basis, changed = basis, set(surface.components)
        stale, mentioned = set(changed), set()
        if len(self._numbers) < len(surface.components):
            self._numbers = {name: number for number, name in enumerate(surface.components)}
        for name in changed:
            old, new = self.plans.get(name), self._plan(surface.components[name])
            self.plans[name] = new
            mentioned |= self._count(old, -1) | self._count(new, 1)
            if not old or old.type is not new.type:
                stale.update(self.referrers.get(name, ()))
        for name in mentioned:
            if (self._mentions[name] > 1) != (name in self.shared):
                self.shared ^= {name}
                stale.update(self.referrers[name])
        return stale

    def _count(self, plan: Plan | None, step: int) -> set[str]:
        if plan is None:
            return set()
        children = [name for slot in plan.slots for name in slot.ids]
        for name in children:
            self._mentions[name] += step
            self.referrers.setdefault(name, {})[plan.component.id] = None
        for name in set(children) if step < 0 else ():
            del self.referrers[name][plan.component.id]
        return set(children)

    def repeats(self, name: str) -> bool:
        """Whether one scope may hold `name` more than once. The frame names the root."""
        return name in self.shared or name == self.surface.root

    def compiler(self) -> Compiler:
        """What it compiles may outlive this surface, and so does not refer to it."""
        kit, usual = self.kit, self.surface.catalog
        return Compiler(lambda id: kit.catalog(id or usual).functions, kit.limits, self.surface.asks_agent)

    def _plan(self, component: Component) -> Plan:
        """Agents show many visitors the same components, so those without a fault are compiled once."""
        surface, number = self.surface, self._numbers[component.id]
        key = (self.kit, surface.catalog, surface.asks_agent, definition(component))
        if same := _compiled.get(key):
            return replace(
                same, surface=surface.id, component=component, number=number, shells={}, original=same
            )
        plan = Plan(surface.id, component, number)
        if component.catalog and component.catalog not in self.kit.catalogs:
            plan.problems += (plan.problem("/@catalogId", self._unknown_catalog(component.catalog)),)
        make_plan(plan, self.kit.catalog(component.catalog or surface.catalog).components, self.compiler())
        if not plan.problems and len(surface.components) <= SHARED_UP_TO:
            _compiled[key] = plan
        return plan

    def _plan_frame(self) -> Plan:
        surface = self.surface
        theme = surface.theme if self.kit.agent_themes else {}
        props = {"id": surface.id, "root": surface.root, "agentDisplayName": surface.author, **theme}
        plan = make_plan(
            Plan(surface.id, Component("", FRAME.name, props), 0), {FRAME.name: FRAME}, self.compiler()
        )
        plan.problems = ()
        if surface.catalog and surface.catalog not in self.kit.catalogs:
            plan.problems = (Problem(surface.id, "/catalogId", self._unknown_catalog(surface.catalog)),)
        return plan

    def _unknown_catalog(self, name: str) -> str:
        return f"{unknown('catalog', name, [])}; this renderer has {', '.join(self.kit.catalogs)}"

    def count(self, children: Iterable[tuple[str, Scope]], room: int) -> int:
        """How many instances these children make, without rendering any. Stops once past `room`."""
        flat: dict[str, int] = {}
        trail: set[tuple[str, Path]] = set()
        varied = 0

        def under(children: Iterable[tuple[str, Scope]], room: int) -> int:
            nonlocal varied
            total = 0
            for name, scope in children:
                if name in flat:
                    total += flat[name]
                elif (name, scope.base) in trail or len(trail) >= self.kit.limits.depth:
                    total, varied = total + 1, varied + 1
                elif plan := self.plans.get(name):
                    before, size = varied, 1
                    trail.add((name, scope.base))
                    for slot in plan.slots:
                        varied += slot.items is not None
                        if slot.items and slot.ids[0] in flat:
                            size += flat[slot.ids[0]] * len(slot.keys(scope))
                        else:
                            size += under(slot.children(scope), room - total - size)
                    trail.remove((name, scope.base))
                    total += size
                    if varied == before:
                        flat[name] = size
                if total > room:
                    break
            return total

        return under(children, room)

"""A surface's rendered instances, kept up to date at the cost of what changed."""

import logging
from collections import defaultdict
from functools import lru_cache
from operator import attrgetter
from types import SimpleNamespace

from jinja2 import Environment
from jinja2.runtime import Context

from a2ui_gateway.protocol.problems import Problem
from a2ui_gateway.rendering.blueprint import Blueprint
from a2ui_gateway.rendering.controls import Control
from a2ui_gateway.rendering.helpers import Ui
from a2ui_gateway.rendering.kit import Audience, Kit, MediaPolicy
from a2ui_gateway.rendering.nodes import Groups, Node, chunked
from a2ui_gateway.rendering.patches import Patch
from a2ui_gateway.rendering.plans import Plan, Shell
from a2ui_gateway.rendering.slots import MARK, OWN_ID, Hole, nested, parse_hole
from a2ui_gateway.rendering.watchers import Watchers
from a2ui_gateway.surface.model import Surface, Touched
from a2ui_gateway.surface.scope import Reader, Scope, TooLarge

log = logging.getLogger(__name__)
MISPLACED = -1
"""In place of a slot's number, for a child that may not be where it is."""
_template = lru_cache(1024)(Environment.get_template)


class _Fault(Exception):
    """One instance cannot be shown."""

    def __init__(self, problem: Problem | None) -> None:
        self.problem = problem


class Tree:
    def __init__(
        self, surface: Surface, kit: Kit, audience: Audience, media: MediaPolicy, prefix: str
    ) -> None:
        self.surface = surface
        self.reader = Reader(surface, audience.locale, kit.limits)
        self.blueprint = Blueprint(surface, kit)
        self.controls: dict[str, Control] = {}
        self.instances: defaultdict[str, dict[Node, None]] = defaultdict(dict)
        self.faults: dict[Node, list[Problem]] = {}
        self._limits = kit.limits
        self._audience = audience
        self._media = media
        self._environment = kit.environment(audience.locale)
        self._watchers: Watchers[Node] = Watchers()
        self.stale = False
        self._touched = Touched()
        self._dirty: set[Node] = set()
        self.count = self.size = self._drawn = 0
        self._repeating = False
        self.blueprint.update(set(), False)
        prefix = f"{prefix}{surface.number}-"
        self.frame = Node(f"{prefix}f", self.blueprint.frame, Scope(self.reader), prefix, None, Hole(0))
        self._render(self.frame)

    def __del__(self) -> None:
        for node in [self.frame, *(node for nodes in self.instances.values() for node in nodes)]:
            node.groups = ()

    def html(self) -> list[str]:
        out: list[str] = []
        self.frame.write(out)
        return chunked(out)

    def touch(self, touched: Touched) -> None:
        self.stale = True
        for path in touched.paths:
            self._watchers.collect(path, self._dirty)
        self._touched.components |= touched.components
        self._touched.controls |= touched.controls
        self._touched.frame |= touched.frame

    def refresh(self, patch: Patch) -> None:
        touched, dirty = self._touched, self._dirty
        self._touched, self._dirty, self.stale = Touched(), set(), False
        if touched.components or touched.frame:
            for name in self.blueprint.update(touched.components, touched.frame):
                dirty.update(self.instances.get(name, ()))
            self.reader.doubts = True
            dirty.add(self.frame)
            dirty.update(self.faults)
        for name in self.controls if "" in touched.controls else touched.controls:
            if control := self.controls.get(name):
                dirty.add(control.node)
        self.reader.begin()
        for node in sorted(dirty, key=attrgetter("depth", "id")):
            if node.shell:
                shell, groups = node.shell, node.groups
                plans = self.blueprint.plans
                node.plan = plans[node.plan.component.id] if node.parent else self.blueprint.frame
                self._render(node)
                patch.redrawn(node, shell, groups)

    def _render(self, node: Node) -> None:
        """Draw `node` and any children that are new. Whatever passes a limit, its outermost repeat pays."""
        reader = self.reader
        repeating, allowance = self._repeating, reader.allowance
        reads = reader.reads = []
        if self.faults:
            self.faults.pop(node, None)
        try:
            shell = node.plan.shells.get(node.place)
            if shell is None or node.controls or node.hole.slot == MISPLACED:
                shell = self._draw(node)
            self._set_shell(node, shell)
            if len(shell) > 1 or node.groups:
                self._fill(node)
        except _Fault as fault:
            self._fail(node, fault.problem)
        except TooLarge as error:
            if repeating:
                raise
            reader.allowance = allowance
            self._fail(node, node.plan.problem("", f"too large: {error}"))
            reads.append(())  # less data may let it fit
        finally:
            self._repeating = repeating
        if (reads or node.reads) and tuple(reads) != node.reads:
            if node.reads:
                self._watchers.remove(node, node.reads)
            self._watchers.add(node, reads)
            node.reads = tuple(reads)

    def _draw(self, node: Node) -> Shell:
        plan, reader = node.plan, self.reader
        if node.controls:
            self._drop_controls(node)
        if plan.type is None or node.hole.slot == MISPLACED:
            raise _Fault(
                self._misplaced(node.parent, plan, node.scope) if plan.type and node.parent else None
            )
        self._drawn += 1
        if not self._drawn % 16:
            reader.check_time()
        props = plan.constants.copy()
        for name, getter in plan.getters:
            props[name] = getter(node.scope)
        ui = Ui(node, props, self._audience, self._media)
        shell = self._run(plan, plan.type.template, ui, SimpleNamespace(**props))
        if ui.controls:
            node.controls = tuple([control.name for control in ui.controls])
            self.controls.update(zip(node.controls, ui.controls, strict=True))
        elif not plan.getters and not ui.particular:
            plan.shells[node.place] = shell
        if reader.errors:
            self.faults[node] = [plan.problem(*error, "EXPRESSION_ERROR") for error in reader.errors[:20]]
            reader.errors.clear()
            reader.doubts = True
        return shell

    def _run(self, plan: Plan, name: str, ui: Ui, props: object) -> Shell:
        try:
            template = _template(self._environment, name)
            variables = {**self._environment.globals, "props": props, "ui": ui, "attrs": ui.attrs}
            # Template.render copies its globals three times over; this is the same call without that.
            context = Context(self._environment, variables, name, template.blocks)
            html = "".join(template.root_render_func(context)).strip()
            shell = tuple((nested(html) if ui.place == "label" else html).split(MARK))
            if OWN_ID not in html.partition(MARK)[0]:
                raise ValueError("its outermost element needs {{ attrs }}")
        except TooLarge:
            raise
        except Exception as error:
            if not any(
                problem.code == "EXECUTION_ERROR" for each in self.faults.values() for problem in each
            ):
                log.error("the template %s failed: %s: %s", name, type(error).__name__, error)
            raise _Fault(plan.problem("", f"the template {name} failed", "EXECUTION_ERROR")) from None
        return shell

    def _set_shell(self, node: Node, shell: Shell) -> None:
        growth = sum(map(len, shell)) - sum(map(len, node.shell)) if node.shell else sum(map(len, shell))
        self.size += growth
        node.shell = shell
        if self.size > self._limits.html_size and growth > 0 and node.parent:
            raise TooLarge(f"the surface passes {self._limits.html_size} characters (max-html-size)")

    def _fill(self, node: Node) -> None:
        blueprint, plan, plans = self.blueprint, node.plan, self.blueprint.plans
        old = {child.id: child for group in node.groups for child in group} if node.groups else {}
        groups: list[tuple[Node, ...]] = []
        fresh: list[Node] = []
        multiplies, doubtful = plan.component.id in blueprint.shared, node.depth >= self._limits.depth
        for number, text in enumerate(node.shell[1::2]):
            hole = parse_hole(text)
            slot = plan.slots[hole.slot]
            group = []
            if slot.items:
                multiplies = True
                if len(slot.keys(node.scope)) > self._limits.instances:
                    raise self._too_many()
            for position, (name, scope) in enumerate(slot.children(node.scope)):
                inner = plans.get(name)
                if inner is None:
                    continue  # it may still be on its way
                repeats = blueprint.repeats(name)
                own = slot.items or (repeats and node.parent)
                prefix = f"{node.id}-{number}-{position}-" if own else node.prefix
                placed = hole
                if (doubtful or repeats or plan.choosy or inner.choosy) and self._misplaced(
                    node, inner, scope
                ):
                    placed = hole._replace(slot=MISPLACED)
                id = f"{prefix}{inner.number}"
                child = old.get(id) if old else None
                if child and child.hole == placed and child.scope.base == scope.base:
                    del old[child.id]
                else:
                    child = Node(
                        id, inner, scope, prefix, node, placed, node.depth + 1, hole.place or node.place
                    )
                    fresh.append(child)
                group.append(child)
            groups.append(tuple(group))
        for child in old.values():
            self._release(child)
            self.reader.doubts = True
        node.groups = tuple(groups)
        if multiplies and not self._repeating:
            self._repeating = True
            room = self._limits.instances - self.count
            reads, self.reader.reads = self.reader.reads, []
            if blueprint.count(((child.plan.component.id, child.scope) for child in fresh), room) > room:
                raise self._too_many()
            self.reader.reads = reads
        for child in fresh:
            if not (instances := self.instances[child.plan.component.id]):
                self.reader.doubts = True
            instances[child] = None
            self.count += 1
            self._render(child)

    def _too_many(self) -> TooLarge:
        return TooLarge(f"it repeats past the limit of {self._limits.instances} components (max-instances)")

    def _misplaced(self, parent: Node, plan: Plan, scope: Scope) -> Problem | None:
        if parent.depth >= self._limits.depth:
            return plan.problem("", f"nested past the limit of {self._limits.depth} levels (max-depth)")
        name, inner, outer = plan.component.id, plan.type, parent.plan.type
        if self.blueprint.repeats(name):
            above = parent
            while above.parent:
                if above.plan.component.id == name and above.scope.base == scope.base:
                    return plan.problem("", f"contains itself, through {parent.plan.component.id[:80]}")
                above = above.parent
        if inner and outer:
            if inner.allowed_parents is not None and outer.name not in inner.allowed_parents:
                return plan.problem("", f"{inner.name} may not be inside {outer.name}", "UNALLOWED_PARENT")
            if outer.allowed_children is not None and inner.name not in outer.allowed_children:
                return plan.problem("", f"{outer.name} may not hold {inner.name}", "UNALLOWED_CHILD")
        return None

    def _fail(self, node: Node, problem: Problem | None) -> None:
        self._release_groups(node.groups)
        self._drop_controls(node)
        self.reader.errors.clear()
        shell = self._run(node.plan, "fault.html", Ui(node, {}, self._audience, self._media), None)
        self.size += sum(map(len, shell)) - sum(map(len, node.shell))
        node.shell, node.groups = shell, ()
        self.faults[node] = [problem] if problem else []
        self.reader.doubts = True

    def _release(self, node: Node) -> None:
        self._release_groups(node.groups)
        self._drop_controls(node)
        self._watchers.remove(node, node.reads)
        instances = self.instances[node.plan.component.id]
        if node in instances:
            del instances[node]
            self.count -= 1
        self.faults.pop(node, None)
        self.size -= sum(map(len, node.shell))
        node.shell = node.groups = node.reads = ()

    def _release_groups(self, groups: Groups) -> None:
        for group in groups:
            for child in group:
                self._release(child)

    def _drop_controls(self, node: Node) -> None:
        for name in node.controls:
            if (control := self.controls.get(name)) and control.node is node:
                del self.controls[name]
        node.controls = ()

"""Running the turns that the log gives to this process."""

from collections.abc import Container, Iterable
from secrets import token_hex

from a2ui_gateway.agents.interface import User
from a2ui_gateway.conversation import calls
from a2ui_gateway.conversation.events import Adopted, Entry
from a2ui_gateway.conversation.journal import Journal
from a2ui_gateway.conversation.run import Run, cancel_task
from a2ui_gateway.conversation.state import Turn


class Turns:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.context = journal.context
        self.user: User | None = None
        self.running: dict[str, Run] = {}
        self._exchanging = False

    @property
    def in_flight(self) -> bool:
        """A message has left, and no other process could yet follow its turn."""
        return any(run.turn.started and not run.turn.checkpoint for run in self.running.values())

    def follow(self) -> None:
        """Start and stop work so that it matches the state. Called under the journal's lock."""
        journal, process = self.journal, self.context.process
        state = journal.state
        mine = {turn.id: turn for turn in state.turns.values() if turn.runner == process.id}
        for name in self.running.keys() - mine.keys():
            self.running.pop(name).leave(ended=name not in state.turns)
        for name, turn in mine.items():
            if name in self.running:
                self.running[name].turn = turn  # a snapshot brings new objects
            else:
                self.user = turn.ask.user
                # A store that lost its tail brings back turns that have run already.
                self.running[name] = Run(journal, turn, sends=name in journal.claimed and not turn.inherited)
        may_call = not self._exchanging and state.automatic < calls.AUTOMATIC_TURNS
        if may_call and (state.calls or calls.wanted(state, journal.views.values())):
            self._exchanging = True
            process.spawn(journal.persist(self._exchange))

    async def _exchange(self) -> None:
        journal, process = self.journal, self.context.process
        views, kit = list(journal.views.values()), self.context.kit
        asked = await process.compute(
            calls.exchange, journal.state, views, kit, token_hex(16), process.id, self.user
        )
        if asked:
            await journal.commit(Entry([asked]))
        self._exchanging = False
        self.follow()

    async def adopt(self, dead: Container[str]) -> None:
        """Take over the turns of the processes that have died."""
        journal, me = self.journal, self.context.process.id
        while orphans := [turn for turn in journal.state.turns.values() if turn.runner in dead]:
            await journal.commit(Entry([Adopted(turn.id, turn.runner, me) for turn in orphans]))

    def cancel(self, stopped: Iterable[Turn]) -> None:
        """A turn's runner cancels its task, but another process may have died unnoticed."""
        for turn in stopped:
            if turn.checkpoint and turn.runner != self.context.process.id:
                self.context.process.spawn(cancel_task(self.journal, turn.checkpoint, turn.ask.user))

"""An AG-UI agent: one run for each turn."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import msgspec

from a2ui_gateway.agents.addresses import shown
from a2ui_gateway.agents.agui.run import Event, Run
from a2ui_gateway.agents.agui.run_input import Thread, run_input
from a2ui_gateway.agents.direct import DirectAgent
from a2ui_gateway.agents.framing import is_meant, parse
from a2ui_gateway.agents.http import is_stream, payloads
from a2ui_gateway.agents.interface import AgentEvent, Request, Ui, Unreadable

log = logging.getLogger(__name__)


class AguiAgent(DirectAgent):
    async def send(self, request: Request) -> AsyncGenerator[list[AgentEvent], None]:
        thread = Thread.read(request.checkpoint)
        run, body = Run(thread, self.limit), run_input(request, thread, self.capabilities)
        accept, understood = {"accept": "text/event-stream"}, False
        async with self.http.open("POST", self.url, headers=accept, body=body, user=request.user) as reply:
            if reply.status >= 300:
                raise self.http.rejection(self.url, reply.status)
            async with aclosing(payloads(reply, self.limit)) as reads:
                while is_stream(reply) and not run.outcome and (found := await anext(reads, None)):
                    events: list[AgentEvent] = []
                    for payload in found:
                        value = payload if isinstance(payload, Unreadable) else parse(payload)
                        if isinstance(value, Unreadable):
                            events += [value] if is_meant(payload) else []
                            continue
                        with suppress(msgspec.ValidationError):
                            events += run.take(msgspec.convert(value, Event))
                            understood = True
                    if events:
                        # A click on this surface may come before the run ends.
                        yield (
                            [*events, run.checkpoint()] if any(isinstance(e, Ui) for e in events) else events
                        )
        if not understood:
            raise self.http.error("nonsense", f"{shown(self.url)} answered {reply.content_type}, not AG-UI")
        if not run.outcome:
            raise self.http.error("interrupted", f"{shown(self.url)} ended the stream before the run")
        if run.error:
            log.warning("The agent's run failed: %s", self.http.error("refused", run.error, request.user))
        yield run.finish()

"""Liveness, readiness and metrics."""

import hmac
import os
from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from a2ui_gateway.conversation.hub import Hub
from a2ui_gateway.web.gateway import Gateway

COUNTERS = {
    "turns": ("Turns that have ended.", "outcome"),
    "posts": ("Posts from pages.", "verdict"),
    "problems": ("Faults found in the agents' A2UI.", "severity"),
    "streams": ("Event streams opened and closed.", "event"),
    "store_errors": ("Reads and writes of a conversation that failed.", ""),
}
"""The help and the label of each name in `Process.counts`."""


async def healthz(request: Request) -> Response:
    return PlainTextResponse("ok")


async def readyz(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    await gateway.hub.start()
    await gateway.hub.store.ping()
    return PlainTextResponse("ok")


async def metrics(request: Request) -> Response:
    gateway: Gateway = request.app.state.gateway
    if not (token := (gateway.settings.metrics_token or "").strip()):
        raise HTTPException(404)
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode("latin-1"), token.encode()):
        raise HTTPException(401, "Send the metrics token as a bearer token.", {"www-authenticate": "Bearer"})
    return Response(generate_latest(_Metrics(gateway.hub)), media_type=CONTENT_TYPE_LATEST)


class _Metrics(Collector):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def collect(self) -> Iterator[Metric]:
        """Workers share a port and any may answer, so each names its own series."""
        for family in (*self._own(), *ProcessCollector(registry=None).collect()):
            for sample in family.samples:
                sample.labels["worker"] = str(os.getpid())
            yield family

    def _own(self) -> Iterator[Metric]:
        counts, loaded = self._hub.process.counts, self._hub.loaded.values()
        for name, (about, label) in COUNTERS.items():
            family = CounterMetricFamily(f"a2ui_{name}", about, labels=[label] if label else [])
            for (counted, value), count in counts.items():
                if counted == name:
                    family.add_metric([value], count)
            yield family
        streams = counts["streams", "opened"] - counts["streams", "closed"]
        turns = sum(len(conversation.turns.running) for conversation in loaded)
        yield GaugeMetricFamily("a2ui_open_streams", "Pages that are listening.", streams)
        yield GaugeMetricFamily("a2ui_open_turns", "Turns that this process is running.", turns)
        yield GaugeMetricFamily("a2ui_loaded_conversations", "Conversations in memory.", len(loaded))


ROUTES = [Route("/healthz", healthz), Route("/readyz", readyz), Route("/metrics", metrics)]

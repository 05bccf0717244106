"""Running the app under uvicorn."""

import errno
import gc
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import click
import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from a2ui_gateway.cli.logs import log, start_logging
from a2ui_gateway.settings import Serving, Settings
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.web.app import build_app
from a2ui_gateway.web.gateway import Gateway
from a2ui_gateway.web.policy import check_listening
from a2ui_gateway.web.stream import STALLED_SECONDS

COLLECTION_SECONDS = 180


def run_gateway(settings: Settings, serving: Serving) -> None:
    try:
        check_listening(settings, serving.host)
        if serving.workers > 1 and (settings.store or "").strip().endswith(":memory:"):
            raise ValueError("Several workers need a store that they can share. Name one with --store.")
        app = _app(settings, serving)  # with several workers too, so that a mistake is told once and plainly
        listener = listen(serving.host, serving.port)
    except (ValueError, OSError, StoreError) as error:
        raise click.ClickException(str(error)) from None
    config = uvicorn.Config(
        partial(_app, settings, serving) if serving.workers > 1 else lambda: app,
        factory=True,
        workers=serving.workers,
        log_config=None,
        access_log=serving.access_log,
        ws="none",
        proxy_headers=False,  # the app applies them, once it has noted the real peer
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
        timeout_worker_healthcheck=30,
    )
    host = f"[{serving.host}]" if ":" in serving.host else serving.host
    log.info("Open http://%s:%d/", host, listener.getsockname()[1])
    if serving.workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ValueError(f"Port {port} is in use. Choose another with --port.") from None
        raise ValueError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # closing alone would wait for a reader that has stalled
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED_SECONDS * 1000)
    return listener


def _app(settings: Settings, serving: Serving) -> ASGIApp:
    start_logging(serving.log_format)
    _allow_many_files()
    gateway = Gateway(settings)
    gateway.kit.compile()
    app = build_app(gateway)
    _collect_by_the_clock()
    # While a thread renders, the event loop waits this long for the GIL after each of its system calls.
    sys.setswitchinterval(0.001)
    return app


def _collect_by_the_clock() -> None:
    """A full collection stops every visitor, and Python would begin one just as a large surface is drawn."""

    def collect() -> None:
        while True:
            time.sleep(COLLECTION_SECONDS)
            gc.collect()

    gc.freeze()
    gc.set_threshold(5_000, 5, 1_000_000_000)
    threading.Thread(target=collect, name="a2ui-collector", daemon=True).start()


def _allow_many_files() -> None:
    """Each open page and each open turn is a socket, and the usual soft limit is 1,024 or less."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):  # macOS calls its hard limit infinite, and refuses that
            most = max(soft, 10_240) if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


@contextmanager
def background_agent(app: ASGIApp) -> Iterator[str]:
    """Serve `app` on a free loopback port, and give its URL."""
    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1)
    )
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()

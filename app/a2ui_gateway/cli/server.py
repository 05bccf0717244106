"""Running the app under uvicorn."""

import gc
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import click
import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from a2ui_gateway.settings import Serving, Settings
from a2ui_gateway.store.interface import StoreError
from a2ui_gateway.web.app import build_app
from a2ui_gateway.web.gateway import Gateway


def run_gateway(settings: Settings, serving: Serving) -> None:
    try:
        app = _app(settings, serving)  # with several workers too, so that a mistake is told once and plainly
    except (ValueError, OSError, StoreError) as error:
        raise click.ClickException(str(error)) from None
    config = uvicorn.Config(
        partial(_app, settings, serving) if serving.workers > 1 else lambda: app,
        factory=True,
        host=serving.host,
        port=serving.port,
        workers=serving.workers,
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    click.echo(f"Open http://{serving.host}:{serving.port}/", err=True)
    server = uvicorn.Server(config)
    if serving.workers > 1:
        Multiprocess(config, sockets=[config.bind_socket()]).run()
    else:
        server.run()


def _app(settings: Settings, serving: Serving) -> ASGIApp:
    logging.basicConfig(level=logging.WARNING)
    app = build_app(Gateway(settings))
    # A large surface is many small objects that live long; collecting among them often finds nothing.
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    return app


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

"""Real servers on loopback, started and stopped by the tests."""

import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import uvicorn


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, seconds=10):
    """Wait for `condition` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return result


def program(name, package):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert path, f"{name} is not on PATH. Install it: apt-get install {package}"
    return path


@contextmanager
def process(command, port, **options):
    """Run `command` until the block ends, once it listens on `port`."""
    child = subprocess.Popen(command, start_new_session=True, **options)
    try:
        eventually(lambda: child.poll() is not None or listens(port), seconds=240)
        assert child.poll() is None, f"{command} exited with {child.returncode}"
        yield child
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


@contextmanager
def serving(app, port=0, **options):
    """Serve an ASGI app from a thread, and give its URL."""
    port = port or free_port()
    config = uvicorn.Config(app, port=port, log_config=None, timeout_graceful_shutdown=0.2, **options)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started or not thread.is_alive())
    assert server.started, "the server did not start"
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.should_exit = True
        thread.join(10)

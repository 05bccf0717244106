"""The processes of a benchmark, each on a free loopback port."""

import socket
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

HERE = Path(__file__).parent
GATEWAY = str(Path(sys.executable).with_name("a2ui-gateway"))


@contextmanager
def listening(*command, **options):
    """Runs `command` with a port as its last argument. Gives the process, with its `port` and `url`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.NamedTemporaryFile() as log:
        process = psutil.Popen([*map(str, command), str(port)], stdout=log, stderr=log, **options)
        process.port, process.url = port, f"http://127.0.0.1:{port}/"
        try:
            while not _listens(port):
                assert process.poll() is None, f"{command} exited"
                time.sleep(0.005)
            yield process
        except Exception as error:
            error.add_note(Path(log.name).read_text()[-3000:])
            raise
        finally:
            process.terminate()
            process.wait()


def script(name, *arguments):
    return listening(sys.executable, HERE / name, *arguments)


@contextmanager
def gateway(agent_url, store="sqlite", *options):
    """With default settings, on a new store."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        where = ["--store", f"sqlite:///{folder}/bench.db"]
        if store == "redis":
            redis = stack.enter_context(
                listening("redis-server", "--appendonly", "yes", "--port", cwd=folder)
            )
            where = [
                "--store",
                f"redis://127.0.0.1:{redis.port}",
                "--secret",
                "a secret for benchmarks alone.",
            ]
        yield stack.enter_context(
            listening(GATEWAY, "serve", "--agent", agent_url, *where, *options, "--port")
        )


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

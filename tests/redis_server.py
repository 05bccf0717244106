"""A real Redis on loopback, which a test can kill, freeze and start again."""

import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

import redis

from servers import eventually, free_port, process, program


class RedisServer:
    def __init__(self, folder, password):
        self.port = free_port()
        self.url = f"redis://{password and f':{password}@'}127.0.0.1:{self.port}"
        self._command = [program("redis-server", "redis-server"), "--bind", "127.0.0.1"]
        self._command += ["--port", str(self.port), "--dir", folder, "--requirepass", password]
        # By default Redis may answer before it writes, when a loaded disk is slow to sync.
        self._command += ["--save", "", "--appendonly", "yes", "--appendfsync", "no"]
        self._running = ExitStack()

    def start(self):
        self._child = self._running.enter_context(
            process(self._command, self.port, stdout=subprocess.DEVNULL)
        )
        eventually(self._has_loaded)

    def kill(self):
        self._running.close()

    def restart(self):
        self.kill()
        self.start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing is answered."""
        self._child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._child.send_signal(signal.SIGCONT)

    def command(self, *words):
        with redis.Redis.from_url(self.url, protocol=2) as client:
            return client.execute_command(*words)

    def _has_loaded(self):
        with suppress(redis.ConnectionError):
            return self.command("PING")


@contextmanager
def redis_server(password=""):
    """Give a running RedisServer with append-only persistence."""
    with TemporaryDirectory() as folder:
        server = RedisServer(folder, password)
        try:
            server.start()
            yield server
        finally:
            server.kill()

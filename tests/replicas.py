"""The installed command as a real process, which a test can kill and start again."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

from servers import free_port, process

COMMAND = Path(sys.executable).with_name("a2ui-gateway")
SECRET = ["--secret", "the key that these replicas share"]


def run(*arguments, **options):
    """For a command that ends by itself."""
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, timeout=60, **options)


class Replica:
    def __init__(self, *arguments):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self._command = [COMMAND, *map(str, arguments), "--port", str(self.port)]
        self._running = ExitStack()

    def __enter__(self):
        self._log = TemporaryFile("a+")
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.log()[-3000:])  # pytest shows it if the test failed
        self._log.close()

    def start(self):
        self.child = self._running.enter_context(process(self._command, self.port, stderr=self._log))

    def kill(self):
        self._running.close()

    def restart(self):
        self.kill()
        self.start()

    def log(self):
        self._log.seek(0)
        return self._log.read()

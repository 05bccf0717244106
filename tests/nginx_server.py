"""A real nginx on loopback, with the configuration that the project ships."""

import re
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from servers import free_port, process, program

DEPLOY = Path(__file__).parents[1] / "deploy"


@contextmanager
def nginx_server(first_port, second_port, name="nginx.conf"):
    """Give the URL of an nginx whose two servers are these local ports."""
    port, site = free_port(), (DEPLOY / name).read_text()
    first, second = re.findall(r"[\w-]+:8000", site)
    for shipped, local in {
        first: f"127.0.0.1:{first_port}",
        second: f"127.0.0.1:{second_port}",
        "listen 8080": f"listen 127.0.0.1:{port}",
        "/var/log/nginx/access.log": "access.log",
    }.items():
        assert shipped in site
        site = site.replace(shipped, local)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    with TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events { worker_connections 4096; }\n"
            f"http {{ access_log off; {paths}\n{site}}}"
        )
        with process([program("nginx", "nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
            yield f"http://127.0.0.1:{port}"

"""A real nginx on loopback, with the configuration that the project ships."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from servers import free_port, process, program

SHIPPED = Path(__file__).parents[1] / "deploy/nginx.conf"


@contextmanager
def nginx_server(first_port, second_port):
    """Give the URL of an nginx that balances between two local ports."""
    port, site = free_port(), SHIPPED.read_text()
    for shipped, local in {
        "replica-1:8000": f"127.0.0.1:{first_port}",
        "replica-2:8000": f"127.0.0.1:{second_port}",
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

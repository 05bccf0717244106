"""The panel that `--inspect` adds."""

from starlette.routing import Route

ROUTES: list[Route] = []

"""The gateway beside Django under ASGI, for Django's signed-in user.

    a2ui-gateway demo-agent --port 8001
    python examples/embed/django_host.py http://127.0.0.1:8001 9000

It needs django beside the gateway. Sign in as demo, with the password demo.
"""

import secrets
import sys
from importlib import import_module
from tempfile import TemporaryDirectory

import uvicorn
from django.conf import settings
from django.contrib import auth
from django.core.asgi import get_asgi_application
from django.core.management import call_command
from django.db import close_old_connections
from django.http import HttpRequest
from django.urls import path
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.routing import Mount

from a2ui_gateway import create_app

PAGE = """<!doctype html><title>Intranet</title><body style="max-width: 44rem; margin: 2rem auto">
{% if user.is_authenticated %}
  <h1>Hello, {{ user }}</h1>
  <script src="/assistant/embed.js"></script><a2ui-gateway inline></a2ui-gateway>
{% else %}
  <form method="post">{% csrf_token %}{{ form.as_p }}<button>Sign in</button></form>
{% endif %}"""

agent_url, port = sys.argv[1:]
folder = TemporaryDirectory()
options = {
    "loaders": [("django.template.loaders.locmem.Loader", {"registration/login.html": PAGE})],
    "context_processors": ["django.contrib.auth.context_processors.auth"],
}
settings.configure(
    ROOT_URLCONF=__name__,
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder.name}/site.db"}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": options}],
)
site = get_asgi_application()
urlpatterns = [path("", import_module("django.contrib.auth.views").LoginView.as_view(next_page="/"))]
call_command("migrate", verbosity=0)
auth.get_user_model().objects.create_user("demo", password="demo")


# From here on is what a project's asgi.py needs.
def signed_in(request: Request) -> str | None:
    """The gateway runs a plain function in a thread, so it may use the database."""
    close_old_connections()
    asking, engine = HttpRequest(), import_module(settings.SESSION_ENGINE)
    asking.session = engine.SessionStore(request.cookies.get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(asking)
    return user.get_username() if user.is_authenticated else None


application = Starlette(routes=[Mount("/assistant", create_app(agent_url, user=signed_in)), Mount("", site)])

uvicorn.run(application, port=int(port))

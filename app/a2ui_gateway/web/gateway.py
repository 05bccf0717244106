"""The parts of one gateway, put together from its settings."""

import os
import re
from collections.abc import Mapping
from functools import partial
from hashlib import blake2b

from a2ui_gateway.agents.connect import connect
from a2ui_gateway.agents.credentials import load_credentials
from a2ui_gateway.agents.interface import Agent
from a2ui_gateway.agents.options import AgentOptions
from a2ui_gateway.conversation.context import Context, Process
from a2ui_gateway.conversation.hub import Hub
from a2ui_gateway.rendering.kit import Kit
from a2ui_gateway.settings import Settings
from a2ui_gateway.store.opening import open_store
from a2ui_gateway.surface.functions import Function
from a2ui_gateway.web.assets import Assets
from a2ui_gateway.web.media import Relay
from a2ui_gateway.web.policy import Policy
from a2ui_gateway.web.quotas import Quotas
from a2ui_gateway.web.signin import SignIn, UserFunction

NAMED = re.compile(r"([\w][\w .-]*)=(.+)")


class Gateway:
    def __init__(
        self,
        settings: Settings,
        functions: Mapping[str, Function] | None = None,
        agent: Agent | None = None,
        user: UserFunction | None = None,
    ) -> None:
        """`agent` takes the place of whatever the URL names."""
        self.settings = settings
        self.policy = Policy(settings)
        self.sign_in = SignIn(settings, user)
        self.quotas = Quotas(settings)
        self.kit = Kit(
            limits=settings.limits,
            catalog_dirs=settings.catalog_dirs,
            template_dirs=settings.template_dirs,
            functions=functions,
            agent_themes=settings.agent_themes,
        )
        self.assets = Assets(self.kit, settings.stylesheets)
        urls = agent_urls(settings.agent_url)
        agents = {name: agent or self._connect(name, url) for name, url in urls.items()}
        name, keep = " ".join(sorted(urls.values())), settings.keep_days * 86_400
        store, self._key = open_store(settings.store, settings.secret, name=name, keep_seconds=keep)
        process = Process()
        self.hub = Hub(process, store, list(agents.values()), settings.idle_seconds)
        self.relay = Relay(agents, self.hub, self.policy, self.sign)
        self.contexts = {
            name: Context(
                process,
                store,
                self.kit,
                each,
                name or urls[name],
                partial(self.relay.address, name),
                settings.report_errors,
                not settings.inspect,
            )
            for name, each in agents.items()
        }

    def sign(self, *parts: str) -> str:
        return blake2b(repr(parts).encode(), key=self._key, digest_size=16).hexdigest()

    def _connect(self, name: str, url: str) -> Agent:
        settings = self.settings
        catalog_ids, inline_catalogs = self.kit.offers()
        options = AgentOptions(
            limits=settings.limits,
            catalog_ids=catalog_ids,
            inline_catalogs=inline_catalogs,
            timeout=settings.agent_timeout,
            media_size=settings.max_media_size,
            credentials=load_credentials(name, settings.agent_credentials, os.environ),
        )
        return connect(url, options)


def agent_urls(given: tuple[str, ...]) -> dict[str, str]:
    """By name. A lone agent needs none."""
    pairs = [named.groups() if (named := NAMED.fullmatch(each)) else ("", each) for each in given]
    urls = {name: url for name, url in pairs}  # noqa: C416
    if not urls:
        raise ValueError("an agent is needed: --agent URL")
    if len(urls) < len(given) or (len(urls) > 1 and "" in urls):
        raise ValueError("give each of several agents a name of its own: --agent NAME=URL")
    return urls

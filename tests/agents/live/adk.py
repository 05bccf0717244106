# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "a2a-sdk[http-server]==0.3.26",
#   "a2ui-adk[a2a]==0.1.0",
#   "a2ui-agent-sdk==0.9.0",
#   "google-adk==2.17.1",
#   "uvicorn==0.58.0",
# ]
# ///
"""Google ADK agents with scripted models: one at /plain, /converted and /new, and the example at /example."""

import json
import os
import runpy
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import uvicorn
from a2ui.adk import A2uiPartConverter
from a2ui.core.basic_catalog.v0_9 import BasicCatalog
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.models.registry import LLMRegistry
from google.genai import types
from starlette.applications import Starlette
from starlette.routing import Mount

CATALOG = BasicCatalog()


def screen(text, component="Text"):
    components = [{"id": "root", "component": component, "text": text}]
    return json.dumps(
        [
            {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": CATALOG.catalog_id}},
            {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
        ]
    )


def says(*parts, partial=False):
    return LlmResponse(content=types.Content(role="model", parts=list(parts)), partial=partial)


def call(name, **arguments):
    return types.Part.from_function_call(name=name, args=arguments)


def look_up() -> str:
    """A tool."""
    return "a private result"


class Talker(BaseLlm):
    """Thinks, calls a tool, then streams prose with A2UI in it."""

    async def generate_content_async(self, llm_request, stream=False):
        last = llm_request.contents[-1].parts[-1]
        if last.text == "delegate" and self.model == "lead":
            yield says(call("transfer_to_agent", agent_name="specialist"))
        elif not last.function_response:
            yield says(types.Part(text="a private thought", thought=True), call("look_up"))
        else:
            text = f"Here it is.\n<a2ui-json>{screen(self.model)}</a2ui-json>\nAnything else?"
            for start in range(0, len(text), 7):
                yield says(types.Part(text=text[start : start + 7]), partial=True)
            yield says(types.Part(text=text))


class Designer(BaseLlm):
    """Finds restaurants, sends a screen that is not valid, and mends whatever it is told of."""

    @classmethod
    def supported_models(cls):
        return ["designer"]

    async def generate_content_async(self, llm_request, stream=False):
        assert "ChoicePicker" in llm_request.config.system_instruction, "the catalog is not in the prompt"
        results = [p.function_response for c in llm_request.contents for p in c.parts if p.function_response]
        heard = " ".join(part.text or "" for part in llm_request.contents[-1].parts)
        if heard.startswith("{"):
            design = screen(f"Heard {heard}")
        elif not results:
            yield says(call("find_restaurants", cuisine="italian"))
            return
        else:
            name = results[0].response["result"][0]["name"]
            design = screen(name, "Text" if "error" in results[-1].response else "Headline")
        yield says(call("send_a2ui_json_to_client", a2ui_json=design))


def team(port, **options):
    specialist = LlmAgent(name="specialist", model=Talker(model="specialist"), tools=[look_up])
    lead = LlmAgent(name="lead", model=Talker(model="lead"), tools=[look_up], sub_agents=[specialist])
    return to_a2a(
        lead, port=port, agent_executor_factory=lambda runner: A2aAgentExecutor(runner=runner, **options)
    )


@asynccontextmanager
async def lifespan(app):
    async with AsyncExitStack() as stack:
        for each in apps.values():
            await stack.enter_async_context(each.router.lifespan_context(each))
        yield


LLMRegistry.register(Designer)
os.environ["MODEL"] = "designer"
example = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "restaurant_agent.py"))
converter = A2uiPartConverter([CATALOG], version="0.9")
# The cards name another port and no path, as they do from behind a proxy.
apps = {
    "/plain": team(10002),
    "/converted": team(10002, config=A2aAgentExecutorConfig(gen_ai_part_converter=converter.convert)),
    "/new": team(10002, force_new_version=True),
    "/example": example["build"](10002),
}
routes = [Mount(path, app) for path, app in apps.items()]
uvicorn.run(Starlette(routes=routes, lifespan=lifespan), port=int(sys.argv[1]), log_level="warning")

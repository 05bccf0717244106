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
"""A restaurant finder on Google ADK, whose model designs each screen.

    GOOGLE_API_KEY=... uv run examples/restaurant_agent.py 8002
    a2ui-gateway serve --agent http://localhost:8002

MODEL names the Gemini model. The A2UI toolset puts the catalog in the prompt, validates what the model
sends and hands its mistakes back. What only the gateway can see comes back as an error report.
"""

import json
import os
import sys

import uvicorn
from a2a.types import AgentCapabilities, AgentCard, AgentSkill, DataPart
from a2ui.a2a import get_a2ui_agent_extension
from a2ui.adk import A2uiPartConverter, SendA2uiToClientToolset
from a2ui.core.basic_catalog.v0_9 import BasicCatalog
from google.adk.a2a.converters.part_converter import convert_a2a_part_to_genai_part
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.genai import types

CATALOG = BasicCatalog()
RESTAURANTS = [
    {"name": "Lantern House", "cuisine": "Sichuan", "price": "$$", "rating": 4.7},
    {"name": "Little Harbour", "cuisine": "Seafood", "price": "$$$", "rating": 4.5},
    {"name": "Forno Nove", "cuisine": "Italian", "price": "$$", "rating": 4.6},
    {"name": "Green Table", "cuisine": "Vegetarian", "price": "$", "rating": 4.4},
]
INSTRUCTION = f"""You help people choose a restaurant and book a table.
Show results as a list of cards with a Book button, then a booking form, then a confirmation.
Send every screen with the A2UI tool: version v0.9, catalog {CATALOG.catalog_id}, a new surface each time.
A message with an "action" is a click. One with an "error" means that a screen was not shown: mend it
and send it again for the same surface."""


def find_restaurants(cuisine: str = "") -> list[dict]:
    """List the restaurants of a cuisine, or all of them."""
    return [place for place in RESTAURANTS if cuisine.lower() in place["cuisine"].lower()]


def book_table(restaurant: str, time: str, guests: int) -> dict:
    """Book a table. This example keeps no record of it."""
    return {"booked": restaurant, "time": time, "guests": guests}


def for_the_model(part):
    if isinstance(part.root, DataPart):
        return types.Part(text=json.dumps(part.root.data, ensure_ascii=False))
    return convert_a2a_part_to_genai_part(part)


def build(port):
    agent = LlmAgent(
        name="restaurant_finder",
        model=os.environ.get("MODEL", "gemini-flash-latest"),
        instruction=INSTRUCTION,
        tools=[find_restaurants, book_table, SendA2uiToClientToolset(True, [CATALOG], "")],
    )
    extension = get_a2ui_agent_extension("0.9", supported_catalog_ids=[CATALOG.catalog_id])
    examples = ["Find me an Italian restaurant", "What is good and cheap?"]
    card = AgentCard(
        name="Restaurant finder",
        description="Finds a restaurant and books a table.",
        version="1.0.0",
        url=f"http://localhost:{port}/",
        capabilities=AgentCapabilities(streaming=True, extensions=[extension]),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="find", name="Find", description="Finds a table.", tags=[], examples=examples)],
    )
    config = A2aAgentExecutorConfig(
        a2a_part_converter=for_the_model,
        gen_ai_part_converter=A2uiPartConverter([CATALOG], version="0.9").convert,
    )
    return to_a2a(
        agent,
        agent_card=card,
        agent_executor_factory=lambda runner: A2aAgentExecutor(runner=runner, config=config),
    )


if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8002
    uvicorn.run(build(port), port=port)

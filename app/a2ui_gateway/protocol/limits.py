"""How much an agent may ask of the gateway. Each limit is also a `--max-…` setting."""

from typing import Annotated

from msgspec import Meta, Struct


class Limits(Struct, frozen=True, kw_only=True):
    message_size: Annotated[int, Meta(gt=0, description="Bytes in one message from the agent.")] = 8_000_000
    components: Annotated[int, Meta(gt=0, description="Components defined on one surface.")] = 20_000
    depth: Annotated[int, Meta(gt=0, le=150, description="Levels of components, or of data.")] = 64
    expression_depth: Annotated[int, Meta(gt=0, le=100, description="Nested calls in one value.")] = 32
    array_index: Annotated[int, Meta(gt=0, description="The highest index that a write may name.")] = 100_000
    instances: Annotated[int, Meta(gt=0, description="Components rendered on one surface.")] = 200_000
    data_size: Annotated[int, Meta(gt=0, description="Bytes in one surface's data, as JSON.")] = 16_000_000
    html_size: Annotated[int, Meta(gt=0, description="Characters of HTML on one surface.")] = 40_000_000
    surfaces: Annotated[int, Meta(gt=0, description="Live surfaces in one conversation.")] = 1_000
    conversation_size: Annotated[
        int, Meta(gt=0, description="Bytes in one conversation's surfaces, and again in its texts and files.")
    ] = 100_000_000
    page_instances: Annotated[
        int, Meta(gt=0, description="Components rendered on one page before older surfaces are left out.")
    ] = 300_000
    page_html_size: Annotated[
        int, Meta(gt=0, description="Characters of HTML on one page before older surfaces are left out.")
    ] = 40_000_000
    agent_calls: Annotated[
        int, Meta(gt=0, description="Calls to the agent's functions that one surface shows.")
    ] = 1_000
    call_seconds: Annotated[float, Meta(gt=0, description="Time for the agent to answer a call.")] = 30.0
    regex_seconds: Annotated[float, Meta(gt=0, description="Time for one regular expression.")] = 0.05
    render_seconds: Annotated[float, Meta(gt=0, description="CPU time to render one surface.")] = 15.0

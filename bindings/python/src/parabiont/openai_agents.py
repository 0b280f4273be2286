"""The OpenAI Agents SDK: `RunConfig(call_model_input_filter=ContextFilter(home))`."""

from typing import Any

from ._frameworks import (
    TOOL_DESCRIPTION,
    TOOL_NAME,
    HomeChoice,
    PeerChoice,
    Proposer,
    Reader,
    joined,
    needs_extra,
)

with needs_extra("openai-agents"):
    from agents import FunctionTool, HandoffInputData, RunContextWrapper, TResponseInputItem, function_tool
    from agents.extensions.handoff_filters import remove_all_tools
    from agents.run import CallModelData, ModelInputData

__all__ = ["ContextFilter", "handoff_filter", "propose_tool"]


class ContextFilter:
    """Adds the home's context to each model call, and to nothing that is saved. If it cannot, the call fails.

    It serves every agent of a run. `home` and `senders` may be functions of the `CallModelData`, which has
    the `agent` and the run's `context`. The options are those of `Home.context`.

    It also keeps the arguments of `context_propose` that a session has saved from being sent again.
    """

    def __init__(
        self,
        home: HomeChoice[CallModelData[Any]],
        *,
        senders: PeerChoice[CallModelData[Any]] | None = None,
        max_bytes: int | None = None,
        consumer: str | None = None,
    ) -> None:
        self._reader = Reader(home, senders, max_bytes, consumer)

    async def __call__(self, call: CallModelData[Any]) -> ModelInputData:
        # Not an input item: the server would carry that over to the rest of a conversation.
        instructions = call.model_data.instructions
        if context := await self._reader.read_async(call):
            instructions = joined(instructions, context)
        return ModelInputData(input=_without_proposed_notes(call), instructions=instructions)


def handoff_filter(handoff: HandoffInputData) -> HandoffInputData:
    """Keeps the sender's tool calls, their results and its reasoning from the agent that takes over.

    Give it as `RunConfig.handoff_input_filter`, or as one handoff's `input_filter`.
    """
    return remove_all_tools(handoff)


def propose_tool(
    home: HomeChoice[RunContextWrapper[Any]], *, to: PeerChoice[RunContextWrapper[Any]]
) -> FunctionTool:
    """The tool `context_propose(notes, name)`, which makes a draft for the peers `to` and returns its id.

    `home` and `to` may be functions of the `RunContextWrapper`.
    """
    proposer = Proposer(home, to)

    async def propose(run: RunContextWrapper[Any], notes: str, name: str) -> str:
        return await proposer.propose_async(run, notes, name)

    return function_tool(
        propose, name_override=TOOL_NAME, description_override=TOOL_DESCRIPTION, failure_error_function=None
    )


def _without_proposed_notes(call: CallModelData[Any]) -> list[TResponseInputItem]:
    """Empties the arguments of proposals. An agent that can propose still sees those of the present turn."""
    items = list(call.model_data.input)
    end = len(items)
    if any(tool.name == TOOL_NAME for tool in call.agent.tools):
        end = max((at for at, item in enumerate(items) if item.get("role") == "user"), default=0)
    for at in range(end):
        item: Any = items[at]
        if item.get("type") == "function_call" and item.get("name") == TOOL_NAME:
            items[at] = item | {"arguments": "{}"}
    return items

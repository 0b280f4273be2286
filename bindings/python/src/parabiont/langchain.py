"""LangChain and LangGraph: `create_agent(model, middleware=[ContextMiddleware(home)])`."""

from collections.abc import Awaitable, Callable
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

with needs_extra("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools import ToolRuntime
    from langchain_core.messages import SystemMessage
    from langchain_core.tools import BaseTool, StructuredTool
    from langgraph.runtime import Runtime

__all__ = ["ContextMiddleware", "propose_tool"]

# Each of these means that the model is called through OpenAI's Responses API.
_RESPONSES_OPTIONS = ("use_responses_api", "use_previous_response_id", "previous_response_id", "conversation")


class ContextMiddleware(AgentMiddleware[Any, Any, Any]):
    """Adds the home's context to each model call, and to nothing that is saved. If it cannot, the call fails.

    `home` and `senders` may be functions of the `Runtime`. The options are those of `Home.context`. Put it
    last among the middleware, so that a retry or a fallback reads again.
    """

    def __init__(
        self,
        home: HomeChoice[Runtime[Any]],
        *,
        senders: PeerChoice[Runtime[Any]] | None = None,
        max_bytes: int | None = None,
        consumer: str | None = None,
    ) -> None:
        super().__init__()
        self._reader = Reader(home, senders, max_bytes, consumer)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(_with_context(request, self._reader.read(request.runtime)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        return await handler(_with_context(request, await self._reader.read_async(request.runtime)))


def propose_tool(
    home: HomeChoice[ToolRuntime[Any, Any]], *, to: PeerChoice[ToolRuntime[Any, Any]]
) -> BaseTool:
    """The tool `context_propose(notes, name)`, which makes a draft for the peers `to` and returns its id.

    `home` and `to` may be functions of the `ToolRuntime`.
    """
    proposer = Proposer(home, to)

    # LangChain runs a plain function on a worker thread when the agent is async.
    def propose(notes: str, name: str, runtime: ToolRuntime[Any, Any]) -> str:
        return proposer.propose(runtime, notes, name)

    return StructuredTool.from_function(propose, name=TOOL_NAME, description=TOOL_DESCRIPTION)


def _with_context(request: ModelRequest[Any], context: str) -> ModelRequest[Any]:
    if not context:
        return request

    settings = {**getattr(request.model, "model_kwargs", {}), **request.model_settings}
    if any(settings.get(name) or getattr(request.model, name, None) for name in _RESPONSES_OPTIONS):
        # That server keeps a system message for the rest of the conversation, and `instructions` for one call.
        instructions = joined(settings.get("instructions"), context)
        return request.override(model_settings={**request.model_settings, "instructions": instructions})

    message = request.system_message or SystemMessage("")
    content = (
        joined(message.content, context)
        if isinstance(message.content, str)
        else [*message.content, {"type": "text", "text": context}]
    )
    return request.override(system_message=message.model_copy(update={"content": content}))

"""Pydantic AI: `Agent(model, capabilities=[ContextCapability(home)])`."""

from dataclasses import replace
from typing import Any

from ._errors import bad_argument
from ._frameworks import TOOL_DESCRIPTION, TOOL_NAME, HomeChoice, PeerChoice, Proposer, Reader, needs_extra

with needs_extra("pydantic-ai"):
    from pydantic_ai import RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import InstructionPart
    from pydantic_ai.models import ModelRequestContext

__all__ = ["ContextCapability", "propose_tool"]


class ContextCapability(AbstractCapability[Any]):
    """Adds the home's context to each model call, and to nothing that is saved. If it cannot, the call fails.

    `home` and `senders` may be functions of the `RunContext`. The options are those of `Home.context`.
    """

    def __init__(
        self,
        home: HomeChoice[RunContext[Any]],
        *,
        senders: PeerChoice[RunContext[Any]] | None = None,
        max_bytes: int | None = None,
        consumer: str | None = None,
    ) -> None:
        super().__init__()
        self._reader = Reader(home, senders, max_bytes, consumer)

    # Dataclass equality, which the base class has, would make the capabilities of two homes equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @classmethod
    def get_serialization_name(cls) -> None:
        """An agent's spec cannot hold a home."""

    # Not `get_instructions` or `before_model_request`: what they add is written to the message history.
    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        _refuse_carry_over(request_context)
        context = await self._reader.read_async(ctx)
        if not context:
            return request_context
        parameters = request_context.model_request_parameters
        parts = [*(parameters.instruction_parts or ()), InstructionPart(context, dynamic=True)]
        return replace(request_context, model_request_parameters=replace(parameters, instruction_parts=parts))


def propose_tool(home: HomeChoice[RunContext[Any]], *, to: PeerChoice[RunContext[Any]]) -> Tool[Any]:
    """The tool `context_propose(notes, name)`, which makes a draft for the peers `to` and returns its id.

    `home` and `to` may be functions of the `RunContext`.
    """
    proposer = Proposer(home, to)

    async def propose(ctx: RunContext[Any], notes: str, name: str) -> str:
        return await proposer.propose_async(ctx, notes, name)

    return Tool(propose, name=TOOL_NAME, description=TOOL_DESCRIPTION)


def _refuse_carry_over(request: ModelRequestContext) -> None:
    """Fails where a provider would keep the instructions for later calls, which no withdrawal could reach."""
    merged, parameters = request.model.prepare_request(
        request.model_settings, request.model_request_parameters
    )
    settings: dict[str, object] = dict(merged or {})
    if settings.get("xai_previous_response_id"):
        raise bad_argument(
            "xai_previous_response_id",
            "xAI would keep the context after a withdrawal; send the history instead",
        )
    continues = (
        settings.get("openai_previous_response_id")
        or settings.get("openai_conversation_id")
        or settings.get("openai_transport") == "websocket"
    )
    # For this kind of output, Pydantic AI sends the instructions as a message.
    if continues and parameters.output_mode == "prompted":
        raise bad_argument(
            "output_type",
            "with PromptedOutput, a conversation on OpenAI's server would keep the context after a withdrawal; "
            "use NativeOutput or ToolOutput",
        )

"""Google's Agent Development Kit: `LlmAgent(..., before_model_callback=ContextCallback(home))`."""

from ._errors import bad_argument
from ._frameworks import TOOL_DESCRIPTION, TOOL_NAME, HomeChoice, PeerChoice, Proposer, Reader, needs_extra

with needs_extra("google-adk"):
    from google.adk.agents.context import Context
    from google.adk.models.llm_request import LlmRequest
    from google.adk.tools.function_tool import FunctionTool

__all__ = ["ContextCallback", "propose_tool"]


class ContextCallback:
    """Adds the home's context to each model call, and to nothing that is saved. If it cannot, the call fails.

    `home` and `senders` may be functions of ADK's `Context`, which has the `user_id`. The options are those
    of `Home.context`. A live connection (`run_live`) gets no context.
    """

    def __init__(
        self,
        home: HomeChoice[Context],
        *,
        senders: PeerChoice[Context] | None = None,
        max_bytes: int | None = None,
        consumer: str | None = None,
    ) -> None:
        self._reader = Reader(home, senders, max_bytes, consumer)

    async def __call__(self, callback_context: Context, llm_request: LlmRequest) -> None:
        if not isinstance(llm_request.config.system_instruction, str | None):
            # ADK would log a warning, and call the model without the context.
            raise bad_argument("system_instruction", "the context can only be added to a string")
        if context := await self._reader.read_async(callback_context):
            llm_request.append_instructions([context])


def propose_tool(home: HomeChoice[Context], *, to: PeerChoice[Context]) -> FunctionTool:
    """The tool `context_propose(notes, name)`, which makes a draft for the peers `to` and returns its id.

    `home` and `to` may be functions of ADK's `Context`.
    """
    proposer = Proposer(home, to)

    async def propose(notes: str, name: str, tool_context: Context) -> str:
        return await proposer.propose_async(tool_context, notes, name)

    # ADK takes both from the function.
    propose.__name__, propose.__doc__ = TOOL_NAME, TOOL_DESCRIPTION
    return FunctionTool(propose)

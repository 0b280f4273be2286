"""Pydantic AI: an agent that reads its context, and one whose notes a person approves."""

from parabiont.pydantic_ai import ContextCapability, propose_tool
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, Tool


def answer(home, model, prompt):
    agent = Agent(model, capabilities=[ContextCapability(home)])
    return agent.run_sync(prompt).output


def await_review(draft_id: str) -> str:
    """Wait until a person has reviewed a draft."""
    return "Sent."


def hand_over(home, model, prompt, review):
    """`review(draft_id)` asks a person, and says whether anything was sent. See review.py."""
    tools = [
        propose_tool(home, to="builder"),
        Tool(await_review, requires_approval=True),
    ]
    agent = Agent(model, tools=tools, output_type=[str, DeferredToolRequests])
    result = agent.run_sync(prompt)
    while isinstance(result.output, DeferredToolRequests):
        answers = DeferredToolResults()
        for call in result.output.approvals:
            answers.approvals[call.tool_call_id] = review(
                call.args_as_dict()["draft_id"]
            )
        history = result.all_messages()
        result = agent.run_sync(message_history=history, deferred_tool_results=answers)
    return result.output

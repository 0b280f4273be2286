"""The OpenAI Agents SDK: an agent that reads its context, and one whose notes a person approves."""

import json

from agents import Agent, RunConfig, Runner, function_tool
from parabiont.openai_agents import ContextFilter, propose_tool


def answer(home, model, prompt):
    agent = Agent(name="builder", model=model)
    config = RunConfig(call_model_input_filter=ContextFilter(home))
    return Runner.run_sync(agent, prompt, run_config=config).final_output


@function_tool(needs_approval=True)
def await_review(draft_id: str) -> str:
    """Wait until a person has reviewed a draft."""
    return "Sent."


def hand_over(home, model, prompt, review):
    """`review(draft_id)` asks a person, and says whether anything was sent. See review.py."""
    tools = [propose_tool(home, to="builder"), await_review]
    agent = Agent(name="planner", model=model, tools=tools)
    result = Runner.run_sync(agent, prompt)
    while result.interruptions:
        state = result.to_state()
        for call in result.interruptions:
            if review(json.loads(call.arguments)["draft_id"]):
                state.approve(call)
            else:
                state.reject(call)
        result = Runner.run_sync(agent, state)
    return result.final_output

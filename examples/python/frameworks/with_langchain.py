"""LangChain: an agent that reads its context, and one whose notes a person approves."""

from langchain.agents import create_agent
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from parabiont.langchain import ContextMiddleware, propose_tool


def answer(home, model, prompt):
    agent = create_agent(model, middleware=[ContextMiddleware(home)])
    return agent.invoke({"messages": [prompt]})["messages"][-1].text


@tool
def await_review(draft_id: str) -> str:
    """Wait until a person has reviewed a draft."""
    return interrupt(draft_id)


def hand_over(home, model, prompt, review):
    """`review(draft_id)` asks a person, and says whether anything was sent. See review.py."""
    tools = [propose_tool(home, to="builder"), await_review]
    agent = create_agent(model, tools, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "release"}}
    state = agent.invoke({"messages": [prompt]}, thread)
    while pauses := state.get("__interrupt__"):
        answers = {p.id: "Sent." if review(p.value) else "Declined." for p in pauses}
        state = agent.invoke(Command(resume=answers), thread)
    return state["messages"][-1].text

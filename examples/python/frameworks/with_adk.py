"""Google ADK: an agent that reads its context, and one whose notes a person approves."""

import asyncio

from google.adk.agents import LlmAgent
from google.adk.runners import InMemoryRunner
from google.adk.tools import LongRunningFunctionTool
from google.genai.types import Part, UserContent
from parabiont.adk import ContextCallback, propose_tool


async def answer(home, model, prompt):
    callback = ContextCallback(home)
    agent = LlmAgent(name="builder", model=model, before_model_callback=callback)
    events = await InMemoryRunner(agent).run_debug(prompt, quiet=True)
    return events[-1].content.parts[0].text


def await_review(draft_id: str) -> None:
    """Wait until a person has reviewed a draft."""


async def hand_over(home, model, prompt, review):
    """`review(draft_id)` asks a person, and says whether anything was sent. See review.py."""
    tools = [propose_tool(home, to="builder"), LongRunningFunctionTool(await_review)]
    runner = InMemoryRunner(LlmAgent(name="planner", model=model, tools=tools))
    ids = {"user_id": "ada", "session_id": "release"}
    await runner.session_service.create_session(app_name=runner.app_name, **ids)
    parts = [Part(text=prompt)]
    while parts:
        message, parts = UserContent(parts), []
        async for event in runner.run_async(new_message=message, **ids):
            for call in event.get_function_calls():
                if call.name == "await_review":
                    sent = await asyncio.to_thread(review, call.args["draft_id"])
                    reply = {
                        "id": call.id,
                        "name": call.name,
                        "response": {"sent": sent},
                    }
                    parts.append(Part(function_response=reply))
    return event.content.parts[0].text

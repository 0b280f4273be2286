"""What only one framework has: handoffs, retries, and conversations that a provider keeps."""

import asyncio
import json

import agents
import httpx2
import pydantic_ai
import pytest
from drivers import ADK, LangChain, OpenAIAgents, PydanticAI
from google.genai import types
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI
from parabiont import Invalid
from parabiont.adk import ContextCallback
from parabiont.langchain import ContextMiddleware
from parabiont.openai_agents import ContextFilter, handoff_filter, propose_tool
from parabiont.pydantic_ai import ContextCapability
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider
from script import OWN, PROPOSE, TEXT, Call, Script, share


class ResponsesServer:
    """Stands in for OpenAI's Responses API, inside this process."""

    def __init__(self):
        self.requests = []
        self.http = httpx2.AsyncClient(transport=httpx2.MockTransport(self.respond))
        self.options = {"api_key": "unused", "base_url": "http://127.0.0.1/v1"}
        self.client = AsyncOpenAI(http_client=self.http, **self.options)

    def respond(self, request):
        body = json.loads(request.content)
        self.requests.append(body)
        number = len(self.requests)
        message = {
            "type": "message",
            "id": f"msg_{number}",
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": "Done.", "annotations": []}],
        }
        response = {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "model": body["model"],
            "instructions": body.get("instructions"),
            "output": [message],
        }
        return httpx2.Response(200, json=response)

    def check(self, saved):
        """Of three turns, the last came after a withdrawal. The server carries `input` over, and no more."""
        assert [each.get("previous_response_id") for each in self.requests] == [
            None,
            "resp_1",
            "resp_2",
        ]
        assert [TEXT in each.get("instructions", "") for each in self.requests] == [
            True,
            True,
            False,
        ]
        assert TEXT not in str([each["input"] for each in self.requests])
        assert "Done." in str(saved) and TEXT not in str(saved)


def three_turns(planner):
    share(planner)
    yield "One."
    yield "Two."
    planner.withdraw("handoff")
    yield "Three."


def test_langchain_leaves_nothing_in_a_conversation_on_the_server(planner, builder):
    server = ResponsesServer()
    model = ChatOpenAI(
        model="scripted",
        use_previous_response_id=True,
        http_async_client=server.http,
        **server.options,
    )
    agent = create_agent(
        model, system_prompt=OWN, middleware=[ContextMiddleware(builder)]
    )
    messages = []
    for prompt in three_turns(planner):
        messages = asyncio.run(agent.ainvoke({"messages": [*messages, prompt]}))[
            "messages"
        ]
    server.check(messages)


def test_pydantic_ai_leaves_nothing_in_a_conversation_on_the_server(planner, builder):
    server = ResponsesServer()
    agent = pydantic_ai.Agent(
        OpenAIResponsesModel(
            "scripted", provider=OpenAIProvider(openai_client=server.client)
        ),
        instructions=OWN,
        model_settings={"openai_previous_response_id": "auto"},
        capabilities=[ContextCapability(builder)],
    )
    messages = []
    for prompt in three_turns(planner):
        messages = asyncio.run(
            agent.run(prompt, message_history=messages)
        ).all_messages()
    server.check(pydantic_ai.ModelMessagesTypeAdapter.dump_json(messages))


def test_openai_agents_leaves_nothing_in_a_conversation_on_the_server(planner, builder):
    server = ResponsesServer()
    agent = agents.Agent(
        name="builder", model=agents.OpenAIResponsesModel("scripted", server.client)
    )
    config = agents.RunConfig(call_model_input_filter=ContextFilter(builder))
    previous, states = None, []
    for prompt in three_turns(planner):
        result = asyncio.run(
            agents.Runner.run(
                agent, prompt, run_config=config, previous_response_id=previous
            )
        )
        previous = result.last_response_id
        states.append(result.to_state().to_string())
    server.check(states)


@pytest.mark.parametrize(
    ("settings", "output"),
    [
        ({"xai_previous_response_id": "earlier"}, str),
        ({"openai_previous_response_id": "auto"}, pydantic_ai.PromptedOutput(int)),
        ({"openai_conversation_id": "conv_1"}, pydantic_ai.PromptedOutput(int)),
        ({"openai_transport": "websocket"}, pydantic_ai.PromptedOutput(int)),
    ],
)
def test_pydantic_ai_refuses_a_conversation_that_keeps_instructions(
    settings, output, builder
):
    script = Script("Done.")
    agent = pydantic_ai.Agent(
        PydanticAI.model(script),
        model_settings=settings,
        output_type=output,
        capabilities=[ContextCapability(builder)],
    )
    with pytest.raises(Invalid, match="would keep the context"):
        asyncio.run(agent.run("Go on."))
    assert script.requests == []


def withdraw_and_fail(planner):
    def fail():
        planner.withdraw("handoff")
        raise pydantic_ai.ModelHTTPError(503, "scripted")

    return fail


def test_a_langchain_retry_reads_again(planner, builder):
    share(planner)
    script = Script(withdraw_and_fail(planner), "Done.")
    middleware = [ModelRetryMiddleware(initial_delay=0), ContextMiddleware(builder)]
    create_agent(LangChain.model(script), middleware=middleware).invoke(
        {"messages": ["Go on."]}
    )
    assert script.counts(TEXT) == [1, 0]


def test_a_pydantic_ai_fallback_reads_again(planner, builder):
    share(planner)
    script = Script(withdraw_and_fail(planner), "Done.")
    fallback = pydantic_ai.capabilities.ModelFallback(PydanticAI.model(script))
    agent = pydantic_ai.Agent(
        PydanticAI.model(script), capabilities=[ContextCapability(builder), fallback]
    )
    asyncio.run(agent.run("Go on."))
    assert script.counts(TEXT) == [1, 0]


def test_langchain_keeps_the_blocks_of_a_system_message(planner, builder):
    share(planner)
    block = {"type": "text", "text": OWN, "cache_control": {"type": "ephemeral"}}
    script = Script("Done.", "Done.")
    agent = create_agent(
        LangChain.model(script),
        system_prompt=SystemMessage([block]),
        middleware=[ContextMiddleware(builder)],
    )
    for _ in range(2):
        agent.invoke({"messages": ["Go on."]})
    assert script.counts(str(block)) == script.counts(TEXT) == [1, 1]


def test_adk_does_not_drop_the_context_in_silence(planner, builder):
    def replace_instruction(callback_context, llm_request):
        llm_request.config.system_instruction = types.UserContent(OWN)

    share(planner)
    script = Script("Done.")
    with pytest.raises(Invalid, match="system_instruction"):
        ADK(script, [replace_instruction, ContextCallback(builder)]).run()
    assert script.requests == []


def team(planner, builder, sent, received):
    """Both agents can propose, so only the order of things tells whose notes are whose."""
    receiver = agents.Agent(
        name="builder",
        model=OpenAIAgents.model(received),
        tools=[propose_tool(builder, to="planner")],
    )
    tools = [propose_tool(planner, to="builder")]
    return agents.Agent(
        name="planner", model=OpenAIAgents.model(sent), tools=tools, handoffs=[receiver]
    ), receiver


@pytest.mark.parametrize(("input_filter", "count"), [(None, 1), (handoff_filter, 0)])
def test_the_handoff_filter_keeps_unapproved_notes_from_the_receiver(
    input_filter, count, planner, builder
):
    received = Script("Done.")
    sender, _ = team(
        planner, builder, Script(PROPOSE, Call("transfer_to_builder", {})), received
    )
    config = agents.RunConfig(handoff_input_filter=input_filter)
    asyncio.run(agents.Runner.run(sender, "Plan.", run_config=config))
    assert (received.counts(TEXT), received.counts("Plan.")) == ([count], [1])


def test_a_shared_session_does_not_bring_withdrawn_notes_back(planner, builder):
    def approve_and_hand_off():
        planner.approve_all(planner.drafts()[0].id)
        return Call("transfer_to_builder", {})

    received = Script("Done.", "Done.", "Done.")
    sender, receiver = team(
        planner, builder, Script(PROPOSE, approve_and_hand_off), received
    )
    homes = {"planner": planner, "builder": builder}
    config = agents.RunConfig(
        call_model_input_filter=ContextFilter(lambda call: homes[call.agent.name]),
        handoff_input_filter=handoff_filter,
    )
    options = {"run_config": config, "session": agents.SQLiteSession("shared")}
    asyncio.run(agents.Runner.run(sender, "Plan.", **options))
    planner.withdraw("handoff")
    for agent in receiver, receiver.clone(tools=[]):
        asyncio.run(agents.Runner.run(agent, "Go on.", **options))
    assert received.counts(TEXT) == [1, 0, 0]
    assert received.counts("context_propose") == [0, 1, 1]

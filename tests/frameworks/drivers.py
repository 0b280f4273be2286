"""Each real framework behind one interface.

A driver is one agent in one saved conversation. `run` gives it a turn, and `saved` is all that the
framework has kept. `user_of` finds the user in whatever the framework gives to a selector.
"""

import asyncio
import json

import agents
import parabiont.adk
import parabiont.langchain
import parabiont.openai_agents
import parabiont.pydantic_ai
import pydantic_ai
import with_adk
import with_langchain
import with_openai_agents
import with_pydantic_ai
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from google.adk.agents import LlmAgent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from script import OWN, Call, step


async def drain(stream):
    return [event async for event in stream]


class LangChain:
    hook = parabiont.langchain.ContextMiddleware
    module = parabiont.langchain
    example = with_langchain

    def __init__(self, script, hook, tools=()):
        self.saver = InMemorySaver()
        self.agent = create_agent(
            self.model(script),
            [step, *tools],
            system_prompt=OWN,
            middleware=[hook],
            checkpointer=self.saver,
        )

    @staticmethod
    def model(script):
        class Scripted(BaseChatModel):
            _llm_type = "scripted"

            def bind_tools(self, tools, **_):
                return self

            def _generate(self, messages, stop=None, run_manager=None, **_):
                reply = script.reply(messages)
                if isinstance(reply, Call):
                    call = {
                        "name": reply.tool,
                        "args": reply.arguments,
                        "id": script.call_id,
                    }
                    message = AIMessage("", tool_calls=[call])
                else:
                    message = AIMessage(reply)
                return ChatResult(generations=[ChatGeneration(message=message)])

        return Scripted()

    @staticmethod
    def user_of(runtime):
        return runtime.context["user"]

    def run(self, mode="async", user="ada"):
        turn = {"messages": ["Go on."]}, {"configurable": {"thread_id": "one"}}
        context = {"user": user}
        if mode == "sync":
            self.agent.invoke(*turn, context=context)
        elif mode == "async":
            asyncio.run(self.agent.ainvoke(*turn, context=context))
        else:
            asyncio.run(
                drain(
                    self.agent.astream(*turn, context=context, stream_mode="messages")
                )
            )

    def saved(self):
        return str(list(self.saver.list(None)))


class PydanticAI:
    hook = parabiont.pydantic_ai.ContextCapability
    module = parabiont.pydantic_ai
    example = with_pydantic_ai

    def __init__(self, script, hook, tools=()):
        self.history = []
        self.agent = pydantic_ai.Agent(
            self.model(script),
            instructions=OWN,
            tools=[step, *tools],
            capabilities=[hook],
        )

    @staticmethod
    def model(script):
        def next_reply(messages, info):
            return script.reply(
                (info.instructions, [message.parts for message in messages])
            )

        def respond(messages, info):
            reply = next_reply(messages, info)
            if isinstance(reply, Call):
                return pydantic_ai.ModelResponse([pydantic_ai.ToolCallPart(*reply)])
            return pydantic_ai.ModelResponse([pydantic_ai.TextPart(reply)])

        async def stream(messages, info):
            reply = next_reply(messages, info)
            if isinstance(reply, Call):
                yield {0: DeltaToolCall(reply.tool, json.dumps(reply.arguments))}
            else:
                yield reply

        return FunctionModel(respond, stream_function=stream)

    @staticmethod
    def user_of(ctx):
        return ctx.deps

    def run(self, mode="async", user="ada"):
        options = {"message_history": self.history, "deps": user}

        async def streamed():
            async with self.agent.run_stream("Go on.", **options) as result:
                await result.get_output()
            return result

        if mode == "sync":
            result = self.agent.run_sync("Go on.", **options)
        else:
            result = asyncio.run(
                self.agent.run("Go on.", **options) if mode == "async" else streamed()
            )
        self.history = result.all_messages()

    def saved(self):
        return pydantic_ai.ModelMessagesTypeAdapter.dump_json(self.history).decode()


class OpenAIAgents:
    hook = parabiont.openai_agents.ContextFilter
    module = parabiont.openai_agents
    example = with_openai_agents

    def __init__(self, script, hook, tools=()):
        self.session = agents.SQLiteSession("one")
        self.states = []
        self.config = agents.RunConfig(call_model_input_filter=hook)
        tools = [agents.function_tool(step), *tools]
        self.agent = agents.Agent(
            name="builder", instructions=OWN, model=self.model(script), tools=tools
        )

    @staticmethod
    def model(script):
        def respond(call):
            reply = script.reply((call.system_instructions, call.input))
            if isinstance(reply, Call):
                return [function_call(*reply, call_id=script.call_id)]
            return [assistant_message(reply, item_id=script.call_id)]

        return ScriptedModel([ModelStep.respond(respond) for _ in script.replies])

    @staticmethod
    def user_of(run):
        return run.context["user"]

    def run(self, mode="async", user="ada"):
        turn = self.agent, "Go on."
        options = {
            "session": self.session,
            "run_config": self.config,
            "context": {"user": user},
        }

        async def streamed():
            result = agents.Runner.run_streamed(*turn, **options)
            await drain(result.stream_events())
            return result

        if mode == "sync":
            result = agents.Runner.run_sync(*turn, **options)
        else:
            result = asyncio.run(
                agents.Runner.run(*turn, **options) if mode == "async" else streamed()
            )
        self.states += [result.to_state().to_string(), result.to_input_list()]

    def saved(self):
        return str((asyncio.run(self.session.get_items()), self.states))


class ADK:
    hook = parabiont.adk.ContextCallback
    module = parabiont.adk
    example = with_adk

    def __init__(self, script, hook, tools=()):
        agent = LlmAgent(
            name="builder",
            instruction=OWN,
            model=self.model(script),
            tools=[step, *tools],
            before_model_callback=hook,
        )
        self.runner = InMemoryRunner(agent)
        self.runner.auto_create_session = True

    @staticmethod
    def model(script):
        class Scripted(BaseLlm):
            async def generate_content_async(self, llm_request, stream=False):
                contents = [
                    each.model_dump(exclude_none=True) for each in llm_request.contents
                ]
                reply = script.reply((llm_request.config.system_instruction, contents))
                if isinstance(reply, Call):
                    part = types.Part.from_function_call(
                        name=reply.tool, args=reply.arguments
                    )
                else:
                    part = types.Part(text=reply)
                yield LlmResponse(content=types.ModelContent([part]))

        return Scripted(model="scripted")

    @staticmethod
    def user_of(context):
        return context.user_id

    def run(self, mode="async", user="ada"):
        turn = {
            "user_id": user,
            "session_id": "one",
            "new_message": types.UserContent("Go on."),
        }
        if mode == "sync":
            list(self.runner.run(**turn))
        else:
            config = RunConfig(
                streaming_mode=StreamingMode.SSE
                if mode == "stream"
                else StreamingMode.NONE
            )
            asyncio.run(drain(self.runner.run_async(**turn, run_config=config)))

    def saved(self):
        where = {
            "app_name": self.runner.app_name,
            "user_id": "ada",
            "session_id": "one",
        }
        return asyncio.run(
            self.runner.session_service.get_session(**where)
        ).model_dump_json()

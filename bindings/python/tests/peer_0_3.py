"""A peer on a2a-sdk 0.3, run in that SDK's own venv.

`send URL` sends each line of standard input as a data part, and prints each reply. `serve` prints its URL,
then the data of each message as it arrived, and accepts whatever has integers for its times.
"""

import asyncio
import json
import socket
import sys
from importlib import metadata

import uvicorn
from a2a import types
from a2a.client import ClientFactory
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore
from a2a.utils import get_message_text, new_agent_text_message


async def send(url):
    client = await ClientFactory.connect(url)
    for number, line in enumerate(sys.stdin):
        parts = [types.DataPart(data=json.loads(line))]
        async for reply in client.send_message(
            types.Message(message_id=str(number), role="user", parts=parts)
        ):
            print(get_message_text(reply))
    await client.close()


class Executor(AgentExecutor):
    async def execute(self, context, event_queue):
        (part,) = context.message.parts
        print(json.dumps([part.root.data, sorted(context.requested_extensions)]), flush=True)
        capsule = part.root.data["capsule"]
        reply = {"accepted": False, "reason": "invalid_or_denied_carrier"}
        if type(capsule["issued_at"]) is type(capsule["expires_at"]) is int:
            reply = {"accepted": True, "bond_id": capsule["bond_id"], "items": len(capsule["state"])}
        await event_queue.enqueue_event(new_agent_text_message(json.dumps(reply)))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


def serve():
    listener = socket.create_server(("127.0.0.1", 0))
    card = types.AgentCard(
        name="peer",
        description="A receiver on A2A 0.3",
        version="1",
        url=f"http://127.0.0.1:{listener.getsockname()[1]}/",
        capabilities=types.AgentCapabilities(),
        default_input_modes=["application/json"],
        default_output_modes=["text/plain"],
        skills=[],
    )
    app = A2AStarletteApplication(card, DefaultRequestHandler(Executor(), InMemoryTaskStore())).build()
    print(card.url, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


assert metadata.version("a2a-sdk").startswith("0.3.")
if sys.argv[1] == "serve":
    serve()
else:
    asyncio.run(send(sys.argv[2]))

"""The receiving side, as an ASGI application."""

import asyncio
import json
import logging
import re
from urllib.parse import urlsplit

from a2a.helpers import get_data_parts, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentExtension, AgentInterface, AgentSkill, Message
from a2a.utils.errors import UnsupportedOperationError
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import Error, Receiver, Refused, __version__
from .._errors import bad_argument
from ._wire import DENIED, EXTENSION, PORT

# Room for a full capsule of the starter policy, however it is escaped. The SDK parses on the event loop.
MAX_BODY_BYTES = 4 << 20

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")
_log = logging.getLogger("parabiont.a2a")


def create_app(
    receiver: Receiver, *, url: str = f"http://127.0.0.1:{PORT}/", max_body_bytes: int = MAX_BODY_BYTES
) -> Starlette:
    """An A2A agent that accepts signed objects, for a runtime to mount or run.

    `url` is where senders reach it. The agent card names it, and a request for any other host gets 403.
    """
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise bad_argument("url", "expected the http:// or https:// URL at which senders reach this agent")
    # A mount redirects its bare path, and clients do not follow the redirect of a POST.
    card = _card(url.rstrip("/") + "/")
    handler = DefaultRequestHandler(_Executor(receiver), InMemoryTaskStore(), card)
    return Starlette(
        routes=[
            *create_agent_card_routes(card),
            *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True),
        ],
        middleware=[
            Middleware(_NoBrowsers, _LOOPBACK if address.hostname in _LOOPBACK else {address.hostname})
        ],
        max_body_size=max_body_bytes,
    )


def _card(url: str) -> AgentCard:
    purpose = "Checks signed context from another agent, and records it as a revocable bond."
    return AgentCard(
        name="parabiont",
        description=purpose,
        version=__version__,
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version)
            for version in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=False, extensions=[AgentExtension(uri=EXTENSION)]),
        default_input_modes=["application/json"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="accept", name="Accept context", description=purpose, tags=["context"])],
    )


class _Executor(AgentExecutor):
    def __init__(self, receiver: Receiver) -> None:
        self._receiver = receiver

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        reply = await asyncio.to_thread(self._reply, context.message)
        await event_queue.enqueue_event(new_text_message(json.dumps(reply), context_id=context.context_id))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError

    def _reply(self, message: Message | None) -> dict[str, object]:
        denied: dict[str, object] = {"accepted": False, "reason": DENIED}
        try:
            (data,) = get_data_parts(message.parts if message else ())
        except ValueError:
            _log.info("refused a message: expected exactly one data part, of JSON")
            return denied
        try:
            decision = self._receiver.accept(json.dumps(data))
        except Refused as refusal:
            _log.info("%s", refusal)
            return denied | {"replay": True} if refusal.reason == "replay" else denied
        except Error as error:
            _log.warning("%s", error)
            return denied | {"retry": True}
        _log.info("accepted %s %s", decision.object_type, decision.bond_id)
        return {"accepted": True, "bond_id": decision.bond_id, "items": decision.items}


class _NoBrowsers:
    """Turns away web pages: they send an Origin or, after DNS rebinding, a foreign Host."""

    def __init__(self, app: ASGIApp, hosts: set[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host = _HOST.fullmatch(headers.get("host", "").lower())
            if "origin" in headers or not host or (host[1] or host[2]) not in self._hosts:
                app = PlainTextResponse("This agent answers only its own Host, with no Origin.", 403)
        await app(scope, receive, send)

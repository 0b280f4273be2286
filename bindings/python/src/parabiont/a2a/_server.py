"""The receiving side, as an ASGI application."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import Home, Receiver
from .._errors import bad_argument
from ._card import card_at
from ._courier import keep_delivering
from ._rpc import respond
from ._wire import CARD_PATHS, EXTENSION, EXTENSION_HEADERS, HOME_HEADER, PORT

MAX_BODY_BYTES = 4 << 20
LOOPBACK = {"127.0.0.1", "localhost", "::1"}

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")


def create_app(
    receiver: Home | Receiver, *, url: str = f"http://127.0.0.1:{PORT}/", max_body_bytes: int = MAX_BODY_BYTES
) -> Starlette:
    """An A2A agent that accepts signed objects, for a runtime to mount or run.

    `url` is where senders reach it. The agent card names it, and a request for any other host gets 403.
    With a home, the application's lifespan is `keep_delivering`. A mount has no lifespan, so whoever mounts
    it enters that.
    """
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise bad_argument("url", "expected the http:// or https:// URL at which senders reach this agent")
    # A mount redirects its bare path, and clients do not follow the redirect of a POST.
    card = card_at(url.rstrip("/") + "/")
    home_id = receiver.id if isinstance(receiver, Home) else None
    guard = [Middleware(_NoBrowsers, LOOPBACK if address.hostname in LOOPBACK else {address.hostname})]

    async def describe(request: Request) -> Response:
        return JSONResponse(card)

    async def take(request: Request) -> Response:
        if request.headers.get(HOME_HEADER) not in (None, home_id):
            return PlainTextResponse("The home that this is meant for is not here.", 421)
        try:
            body = await request.body()
        except ClientDisconnect:
            return Response(status_code=400)
        response = await asyncio.to_thread(respond, receiver, body)
        headers = {name: EXTENSION for name in EXTENSION_HEADERS if _asks_for_extension(request, name)}
        return Response(json.dumps(response), headers=headers, media_type="application/json")

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with keep_delivering(receiver) if isinstance(receiver, Home) else nullcontext():
            yield

    routes = [
        Route("/", take, methods=["POST"], middleware=guard),
        *(Route(path, describe, middleware=guard) for path in CARD_PATHS),
        # A probe names the machine's own address as its Host.
        Route("/health", _report_health),
    ]
    return Starlette(routes=routes, lifespan=lifespan, max_body_size=max_body_bytes)


async def _report_health(request: Request) -> Response:
    return PlainTextResponse("ok\n")


def _asks_for_extension(request: Request, header: str) -> bool:
    return EXTENSION in (uri.strip() for value in request.headers.getlist(header) for uri in value.split(","))


class _NoBrowsers:
    """Turns away web pages: they send an Origin or, after DNS rebinding, a foreign Host."""

    def __init__(self, app: ASGIApp, hosts: set[str]) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, headers = self._app, Headers(scope=scope)
        host = _HOST.fullmatch(headers.get("host", "").lower())
        if "origin" in headers or not host or (host[1] or host[2]) not in self._hosts:
            app = PlainTextResponse("This agent answers only its own Host, with no Origin.", 403)
        await app(scope, receive, send)

"""The sending side."""

import json
from contextlib import nullcontext
from typing import Any

import httpx

from .. import Document, Unknown, inspect, visible
from .._arguments import document
from .._errors import bad_argument
from ._card import Endpoint, endpoint_of
from ._parsing import parse
from ._replies import Delivery, delivery_of
from ._responses import reply_in, too_large
from ._wire import CARD_PATHS, EXTENSION, EXTENSION_HEADERS, HOME_HEADER

TIMEOUT_SECONDS = 30
# A task may repeat the message in its history, escaped anew.
_ANSWER_BYTES_PER_BYTE_SENT = 6
_ANSWER_BYTES = 1 << 20


async def send(
    object: Document,
    url: str,
    *,
    http_client: httpx.AsyncClient | None = None,
    follow_card: bool = False,
    home_id: str | None = None,
) -> Delivery:
    """Sends a signed object to the A2A agent whose card is under `url`.

    It raises `Refused` if the receiver says no, and `Unknown` if it gave no answer or asks for another try.
    Trying again is always safe. Give an `http_client` for authentication, a timeout or connection reuse.

    If the card names another scheme, host or port, the object goes to `url` all the same, unless
    `follow_card` is true. No redirect is followed. With `home_id`, a server of any other home takes nothing.
    """
    if _origin(url) is None:
        raise bad_argument("url", "expected an http:// or https:// URL")
    data = document(object, "object")[0]
    inspect(data)  # Only a signed object leaves: never an unfiltered candidate, by mistake.

    async with (
        nullcontext(http_client) if http_client else httpx.AsyncClient(timeout=TIMEOUT_SECONDS) as http
    ):
        advice = ""
        try:
            endpoint = endpoint_of(await _card(http, url))
            if _origin(endpoint.url) is None:
                raise ValueError("its card names no http:// or https:// URL")
            if not follow_card and _origin(endpoint.url) != _origin(url):
                advice = f"; its card names {_printable(endpoint.url)}, which was not followed"
                endpoint = endpoint._replace(url=url.rstrip("/") + "/")
            return delivery_of(reply_in(await _post(http, endpoint, json.loads(data), home_id)))
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as cause:
            summary = _printable(str(cause) or type(cause).__name__)
            raise Unknown("not-delivered", f"the agent gave no usable answer: {summary}{advice}") from cause


def _origin(url: str) -> tuple[str, str, int | None] | None:
    """None unless it is an http:// or https:// URL."""
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and 0 <= (address.port or 0) < 1 << 16:
            return address.scheme, address.host, address.port
    except (httpx.InvalidURL, TypeError, ValueError):
        pass
    return None


async def _card(http: httpx.AsyncClient, url: str) -> Any:
    current, older = (url.rstrip("/") + path for path in CARD_PATHS)
    try:
        return await _fetch(http, http.build_request("GET", current))
    except httpx.HTTPStatusError as error:
        if error.response.status_code != httpx.codes.NOT_FOUND:
            raise
    return await _fetch(http, http.build_request("GET", older))


async def _post(http: httpx.AsyncClient, endpoint: Endpoint, data: Any, home_id: str | None) -> Any:
    dialect = endpoint.dialect
    message = dialect.message(dialect.user, "data", data)
    params = {"message": message} | ({"tenant": endpoint.tenant} if endpoint.tenant else {})
    body = {"jsonrpc": "2.0", "id": message["messageId"], "method": dialect.method, "params": params}
    headers = dict.fromkeys(EXTENSION_HEADERS, EXTENSION) | {"A2A-Version": dialect.version}
    headers |= {HOME_HEADER: home_id} if home_id else {}
    return await _fetch(http, http.build_request("POST", endpoint.url, json=body, headers=headers))


async def _fetch(http: httpx.AsyncClient, request: httpx.Request) -> Any:
    limit = _ANSWER_BYTES + _ANSWER_BYTES_PER_BYTE_SENT * len(request.content)
    response = await http.send(request, stream=True, follow_redirects=False)
    try:
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            raise too_large()
        if response.status_code == httpx.codes.MISDIRECTED_REQUEST:
            raise Unknown("not-delivered", "another home answers at that URL")
        answer = bytearray()
        async for chunk in response.raise_for_status().aiter_bytes():
            answer += chunk
            if len(answer) > limit:
                raise ValueError("the answer is too long")
        return parse(bytes(answer))
    finally:
        await response.aclose()


def _printable(text: str) -> str:
    """One short line that is safe to print, since the other side may have written it."""
    return visible(text.partition("\n")[0][:200].encode(errors="replace").decode())

"""The sending side."""

import json
from contextlib import nullcontext
from typing import Any, NamedTuple
from uuid import uuid4

import httpx
from a2a.client import A2ACardResolver, ClientCallContext, ClientConfig, ClientFactory
from a2a.compat.v0_3 import types as v0_3
from a2a.compat.v0_3.conversions import to_core_message
from a2a.compat.v0_3.versions import is_legacy_version
from a2a.helpers import get_message_text, new_data_message
from a2a.types import AgentCard, Message, Role, SendMessageRequest
from a2a.utils.errors import A2AError

from .. import Document, Refused, Unknown, inspect, visible
from .._arguments import document
from .._errors import bad_argument
from ._wire import DENIED, EXTENSION

_TIMEOUT_SECONDS = 30
_HEADERS = {"A2A-Extensions": EXTENSION, "X-A2A-Extensions": EXTENSION}


class Delivery(NamedTuple):
    """The receiver has the object. After a `replay` it had it already, and names no bond or items."""

    bond_id: str | None
    items: int | None
    replay: bool


async def send(object: Document, url: str, *, http_client: httpx.AsyncClient | None = None) -> Delivery:
    """Sends a signed object to the A2A agent whose card is under `url`.

    It raises `Refused` if the receiver says no, and `Unknown` if it gave no answer or asks for another try.
    Trying again is always safe. Give an `http_client` for authentication, a timeout or connection reuse.
    """
    if not isinstance(url, str) or not url.lower().startswith(("http://", "https://")):
        raise bad_argument("url", "expected an http:// or https:// URL")
    data = document(object, "object")[0]
    inspect(data)  # Only a signed object leaves: never an unfiltered candidate, by mistake.
    parsed = json.loads(data)

    async with (
        nullcontext(http_client) if http_client else httpx.AsyncClient(timeout=_TIMEOUT_SECONDS) as http
    ):
        try:
            card = await A2ACardResolver(http, url).get_agent_card()
            offered = [each for each in card.supported_interfaces if each.protocol_binding == "JSONRPC"]
            if offered and all(is_legacy_version(each.protocol_version) for each in offered):
                message = await _send_0_3(http, offered[0].url, parsed)
            else:
                message = await _send_1_0(http, card, parsed)
            return _delivery(json.loads(get_message_text(message)))
        except (A2AError, httpx.HTTPError, httpx.InvalidURL, ValueError) as cause:
            status = cause.__cause__ or cause
            if isinstance(status, httpx.HTTPStatusError) and status.response.status_code == 413:
                raise Refused("too-large", "the receiver takes no message of this size") from cause
            raise Unknown("not-delivered", f"the agent gave no usable answer: {_summary(cause)}") from cause


async def _send_1_0(http: httpx.AsyncClient, card: AgentCard, data: Any) -> Message:
    message = new_data_message(data, role=Role.ROLE_USER)
    message.extensions.append(EXTENSION)
    client = ClientFactory(ClientConfig(streaming=False, httpx_client=http)).create(card)
    context = ClientCallContext(service_parameters=_HEADERS)
    (response,) = [
        each async for each in client.send_message(SendMessageRequest(message=message), context=context)
    ]
    return response.message


async def _send_0_3(http: httpx.AsyncClient, url: str, data: Any) -> Message:
    """The SDK's client goes through protobuf, whose numbers are doubles, and the reference refuses those."""
    parts = [v0_3.Part(v0_3.DataPart(data=data))]
    message = v0_3.Message(message_id=str(uuid4()), role=v0_3.Role.user, parts=parts, extensions=[EXTENSION])
    request = v0_3.SendMessageRequest(id=message.message_id, params=v0_3.MessageSendParams(message=message))
    body = request.model_dump(mode="json", by_alias=True, exclude_none=True)
    response = await http.post(url, json=body, headers=_HEADERS | {"A2A-Version": "0.3"})
    answer = v0_3.SendMessageResponse.model_validate_json(response.raise_for_status().content).root
    match answer:
        case v0_3.SendMessageSuccessResponse(result=v0_3.Message() as reply):
            return to_core_message(reply)
        case v0_3.JSONRPCErrorResponse(error=error):
            raise A2AError(f"JSON-RPC error {error.code}: {error.message}")
    raise A2AError("a task in place of a message")


def _delivery(reply: object) -> Delivery:
    match reply:
        case {"accepted": True, "bond_id": str(bond_id), "items": int(items)}:
            return Delivery(bond_id, items, replay=False)
        case {"accepted": False, "replay": True}:
            return Delivery(None, None, replay=True)
        case {"accepted": False, "retry": True}:
            raise Unknown("not-delivered", "the receiver could not decide now; try again")
        case {"accepted": False}:
            raise Refused(DENIED, "the receiver refused it; its log and its store have the reason")
    raise ValueError("the reply is not a parabiont receiver's")


def _summary(cause: Exception) -> str:
    """One short line that is safe to print, since the other side may have written it."""
    line = str(cause).partition("\n")[0][:200] or type(cause).__name__
    return visible(line.encode(errors="replace").decode())

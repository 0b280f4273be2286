"""Answering one JSON-RPC request. The object goes from the request to the library, never through protobuf."""

import json
import logging
from typing import Any
from uuid import uuid4

from .. import Error, Home, Receiver, Refused
from ._parsing import TooManyValues, parse
from ._replies import acceptance, denial
from ._wire import INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, V0_3, V1_0

_DIALECTS = {dialect.method: dialect for dialect in (V1_0, V0_3)}
# Every message is answered at once, so there is never a task, and nothing to stream.
_TASK_METHODS = ("GetTask", "CancelTask", "tasks/get", "tasks/cancel")
_STREAM_METHODS = ("SendStreamingMessage", "SubscribeToTask", "message/stream", "tasks/resubscribe")
_TASK_NOT_FOUND, _UNSUPPORTED_OPERATION = -32001, -32004

_log = logging.getLogger("parabiont.a2a")


def respond(receiver: Home | Receiver, body: bytes) -> dict[str, object]:
    try:
        request = parse(body)
    except TooManyValues:
        return _error(None, INVALID_REQUEST, "the request is too large: no signed object has so many values")
    except ValueError:
        return _error(None, PARSE_ERROR, "the request is not JSON")
    match request:
        case {"jsonrpc": "2.0", "method": str(method), "id": str() | int() | None as id}:
            return _call(receiver, id, method, request.get("params"))
    return _error(None, INVALID_REQUEST, "expected one JSON-RPC 2.0 request, with an id")


def _call(receiver: Home | Receiver, id: object, method: str, params: Any) -> dict[str, object]:
    if method in _TASK_METHODS:
        return _error(id, _TASK_NOT_FOUND, "this agent makes no tasks")
    if method in _STREAM_METHODS:
        return _error(id, _UNSUPPORTED_OPERATION, "this agent does not stream")
    if not (dialect := _DIALECTS.get(method)):
        return _error(id, METHOD_NOT_FOUND, f"this agent answers only {' and '.join(_DIALECTS)}")
    match params:
        case {"message": {"parts": list(parts)} as message}:
            reply = dialect.message(dialect.agent, "text", json.dumps(_decide(receiver, parts)))
            context_id = message.get("contextId")
            reply["contextId"] = context_id if isinstance(context_id, str) else str(uuid4())
            return {"jsonrpc": "2.0", "id": id, "result": reply if dialect.has_kinds else {"message": reply}}
    return _error(id, INVALID_PARAMS, "expected a message with parts")


def _decide(receiver: Home | Receiver, parts: list[Any]) -> dict[str, object]:
    try:
        (data,) = [part["data"] for part in parts if isinstance(part, dict) and "data" in part]
        object = json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        _log.info("refused a message: expected exactly one data part, of JSON")
        return denial()
    try:
        decision = receiver.accept(object)
    except Error as error:
        _log.log(logging.INFO if isinstance(error, Refused) else logging.WARNING, "%s", error)
        return denial(error)
    _log.info("accepted %s %s", decision.object_type, decision.bond_id)
    return acceptance(decision)


def _error(id: object, code: int, message: str) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}

"""Finding a receiver's reply in a JSON-RPC response: in a message, or in a completed task."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import Refused
from ._parsing import parse
from ._wire import INVALID_REQUEST


def reply_in(response: Any) -> dict[str, Any]:
    """Raises `Refused` if the request was one that no retry can get in, and `ValueError` if there is no reply."""
    match response:
        case {"error": {"code": int(code), "message": str(message)}}:
            # This is how the reference turns away a request over 1 MiB.
            if code == INVALID_REQUEST and "large" in message.lower():
                raise too_large()
            raise ValueError(f"JSON-RPC error {code}: {message}")
        case {"result": {"message": dict(result)} | {"task": dict(result)} | dict(result)}:
            for content in _contents(result):
                if isinstance(content, dict) and "accepted" in content:
                    return content
    raise ValueError("the reply is not a parabiont receiver's")


def too_large() -> Refused:
    return Refused("too-large", "the receiver takes no message of this size")


def _contents(result: dict[str, Any]) -> Iterator[object]:
    for holder in _holders_of_parts(result):
        parts = holder.get("parts") if isinstance(holder, dict) else None
        for part in parts if isinstance(parts, list) else ():
            match part:
                case {"data": data}:
                    yield data
                case {"text": str(text)}:
                    with suppress(ValueError):
                        yield parse(text.encode())


def _holders_of_parts(result: dict[str, Any]) -> list[object]:
    match result:
        case {"status": {"state": "completed" | "TASK_STATE_COMPLETED"} as status}:
            artifacts = result.get("artifacts")
            return [status.get("message"), *(artifacts if isinstance(artifacts, list) else ())]
        case {"status": _}:
            raise ValueError("a task that is not completed")
    return [result]

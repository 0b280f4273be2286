"""Python values as C arguments. What cannot cross unchanged is an error, never an approximation."""

import binascii
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsBytes, TypeAlias

from ._errors import bad_argument

Document: TypeAlias = bytes | bytearray | memoryview | str | Mapping[str, Any] | SupportsBytes
StrPath: TypeAlias = str | os.PathLike[str]
Span: TypeAlias = tuple[bytes, int]


def _plain(value: object) -> object:
    if hasattr(value, "model_dump"):  # The messages and structured outputs of model SDKs.
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    raise TypeError(f"JSON has no {type(value).__name__}")


# Written as \u escapes, two lone surrogates would read back as one character.
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain).encode


def text(value: str, name: str) -> Span:
    """UTF-8. A lone surrogate becomes bytes that are not UTF-8, which the library turns down."""
    if not isinstance(value, str):
        raise bad_argument(name, f"expected str, not {type(value).__name__}")
    data = value.encode("utf-8", "surrogatepass")
    return data, len(data)


def raw(value: bytes | bytearray | memoryview, name: str) -> Span:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise bad_argument(name, f"expected bytes, not {type(value).__name__}")
    data = bytes(value)
    return data, len(data)


def document(value: Document, name: str) -> Span:
    if type(value) is bytes:
        return value, len(value)
    if isinstance(value, str):
        return text(value, name)
    if isinstance(value, bytes | bytearray | memoryview):
        return raw(value, name)
    if isinstance(value, os.PathLike):
        raise bad_argument(name, "this is a path, and the file's content is needed; give its read_bytes()")
    if isinstance(value, SupportsBytes):
        return raw(bytes(value), name)
    if not isinstance(value, Mapping):
        raise bad_argument(name, f"expected bytes, str or dict, not {type(value).__name__}")
    return text(as_json(value, name), name)


def as_json(value: object, name: str) -> str:
    try:
        return _encode(value)
    except (TypeError, ValueError, RecursionError) as cause:
        raise bad_argument(name, f"cannot be written as JSON: {cause}") from None


def embedded(value: Document | None, name: str) -> str | None:
    """A document as a string, for an option that holds one."""
    return None if value is None else document(value, name)[0].decode("utf-8", "surrogateescape")


def base64(value: bytes, name: str) -> str:
    return binascii.b2a_base64(raw(value, name)[0], newline=False).decode()


def record(value: Any, name: str) -> object:
    """A result type or its JSON, for an option that holds one."""
    if hasattr(value, "_asdict"):
        return {
            key: record(field, name) if hasattr(field, "_asdict") else field
            for key, field in value._asdict().items()
        }
    try:
        return None if value is None else json.loads(document(value, name)[0])
    except (ValueError, RecursionError):
        raise bad_argument(name, "expected JSON") from None


def options(**given: object) -> Span:
    """The options that are not None, as one JSON object."""
    chosen = {name: value for name, value in given.items() if value is not None}
    return document(chosen, "options") if chosen else (b"", 0)


def path(value: StrPath, name: str) -> Span:
    try:
        data = os.fsencode(value)
    except (TypeError, UnicodeError):
        raise bad_argument(name, "expected a path") from None
    return data, len(data)


def whole(value: int, name: str, least: int, most: int) -> int:
    """Checks a number's range, since ctypes would wrap it around."""
    if not isinstance(value, int) or isinstance(value, bool) or not least <= value <= most:
        raise bad_argument(name, f"expected an int from {least} to {most}")
    return value


def seconds(value: int, name: str) -> int:
    return whole(value, name, -(2**63), 2**63 - 1)

"""Reading a stranger's JSON at a bounded cost.

Python builds an object for each value, and no other thread runs meanwhile. Text is cheap, so only what
stands outside strings is limited.
"""

import json
from typing import Any

# Quotes, brackets, numbers and the like. A capsule of 500 items, the most that there can be, has 13,000.
MAX_SYNTAX_BYTES = 50_000


class TooManyValues(ValueError):
    """It has far more values than any message with a signed object."""


def parse(body: bytes) -> Any:
    """Parses UTF-8 JSON, and raises `ValueError` for anything else."""
    unescaped = body.replace(b"\\\\", b"..").replace(b'\\"', b"..")
    quotes = unescaped.count(b'"')
    if quotes > MAX_SYNTAX_BYTES:
        raise TooManyValues
    between_strings = b"".join(unescaped.split(b'"')[::2])
    if quotes + len(between_strings.translate(None, b" \t\r\n")) > MAX_SYNTAX_BYTES:
        raise TooManyValues
    try:
        return json.loads(body.decode())
    except RecursionError:
        raise ValueError("it is nested too deeply") from None

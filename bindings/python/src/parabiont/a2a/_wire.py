"""The Python reference's wire: one data part with the object, answered by one text part of JSON."""

from typing import Any, Final, NamedTuple
from uuid import uuid4

EXTENSION = "https://github.com/amiencoy/parabiont-protocol/context-carrier/v0.1"
EXTENSION_HEADERS = ("A2A-Extensions", "X-A2A-Extensions")
# The id of the home that a request is meant for.
HOME_HEADER = "Parabiont-Home"
CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
PORT = 8787

# The `reason` of every refusal, and all that a stranger is told.
DENIED: Final = "invalid_or_denied_carrier"

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602


class Dialect(NamedTuple):
    """How one version of A2A spells a message."""

    version: str
    method: str
    user: str
    agent: str
    has_kinds: bool

    def message(self, role: str, kind: str, content: object) -> dict[str, Any]:
        """A message with one part, whose kind is "text" or "data"."""
        part = {kind: content}
        message = {"messageId": str(uuid4()), "role": role, "parts": [part], "extensions": [EXTENSION]}
        if self.has_kinds:
            part["kind"], message["kind"] = kind, "message"
        return message


V1_0 = Dialect("1.0", "SendMessage", "ROLE_USER", "ROLE_AGENT", has_kinds=False)
V0_3 = Dialect("0.3", "message/send", "user", "agent", has_kinds=True)

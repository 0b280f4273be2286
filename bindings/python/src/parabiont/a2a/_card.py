"""Agent cards: ours, and where another agent's says to post."""

from typing import Any, NamedTuple

from .. import __version__
from ._wire import EXTENSION, V0_3, V1_0, Dialect


class Endpoint(NamedTuple):
    url: str
    dialect: Dialect
    tenant: str | None = None


def card_at(url: str) -> dict[str, object]:
    """One card with the fields of both versions."""
    purpose = "Checks signed context from another agent, and records it as a revocable bond."
    return {
        "name": "parabiont",
        "description": purpose,
        "version": __version__,
        "supportedInterfaces": [
            {"url": url, "protocolBinding": "JSONRPC", "protocolVersion": dialect.version}
            for dialect in (V1_0, V0_3)
        ],
        "url": url,
        "preferredTransport": "JSONRPC",
        "protocolVersion": "0.3.0",
        "capabilities": {"streaming": False, "extensions": [{"uri": EXTENSION}]},
        "defaultInputModes": ["application/json"],
        "defaultOutputModes": ["text/plain"],
        "skills": [
            {"id": "context-receive", "name": "Receive context", "description": purpose, "tags": ["context"]}
        ],
    }


def endpoint_of(card: Any) -> Endpoint:
    """The card's JSON-RPC interface, in the newer version if it has both."""
    if not isinstance(card, dict):
        raise ValueError("its card is not a JSON object")  # noqa: TRY004 - It is the answer that is wrong.
    main = {"url": card.get("url"), "transport": card.get("preferredTransport", "JSONRPC")}
    offers = [*_list(card.get("supportedInterfaces")), main, *_list(card.get("additionalInterfaces"))]
    endpoints = []
    for offer in offers:
        match offer:
            case {"url": str(url), "protocolBinding": "JSONRPC"}:
                dialect = _dialect(offer.get("protocolVersion", V1_0.version))
                endpoints.append(Endpoint(url, dialect, offer.get("tenant")))
            case {"url": str(url), "transport": "JSONRPC"}:
                endpoints.append(Endpoint(url, _dialect(card.get("protocolVersion", V0_3.version))))
    if not endpoints:
        raise ValueError("its card offers no JSON-RPC interface")
    return min(endpoints, key=lambda endpoint: endpoint.dialect is V0_3)


def _dialect(version: object) -> Dialect:
    return V0_3 if str(version).startswith("0.") else V1_0


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []

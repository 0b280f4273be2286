"""What can be done with signed objects and their names without a key or a store."""

import json
from typing import Any, NamedTuple

from ._abi import lib
from ._arguments import Document, StrPath, document, options, path
from ._arguments import text as text_argument
from ._calls import fetch, parse
from ._results import Inspection, Notification


class Surface(NamedTuple):
    """The name that an object has in a delivery folder, and its parts."""

    name: str
    time: str
    context: str
    profile: str
    priority: str
    extension: str | None
    preferred: bool

    @classmethod
    def parse(cls, name: str) -> "Surface":
        """Checks and splits a surface name. A refusal names the `segment` in its details."""
        return parse(cls, fetch(lib.surface_parse, *text_argument(name, "name")))

    @classmethod
    def build(
        cls, *, time: str, context: str, profile: str, priority: str, extension: str | None = None
    ) -> "Surface":
        """Checks and joins a surface name."""
        parts = options(time=time, context=context, profile=profile, priority=priority, extension=extension)
        return parse(cls, fetch(lib.surface_build, *parts))


def inspect(object: Document) -> Inspection:
    """Reads any signed object without a key. Nothing is checked, and the result says so."""
    return parse(Inspection, fetch(lib.inspect, *document(object, "object")))


def publish(
    object: Document,
    folder: StrPath,
    *,
    priority: str | None = None,
    from_agent: str | None = None,
    now: int | None = None,
) -> Notification:
    """Puts a fresh signed object into a delivery folder, whole or not at all."""
    chosen = options(priority=priority, from_agent=from_agent, now=now)
    return parse(
        Notification, fetch(lib.publish, *document(object, "object"), *path(folder, "folder"), *chosen)
    )


def schema(kind: str = "capsule") -> dict[str, Any]:
    """A JSON Schema.

    The kinds are capsule, envelope, candidate, review, policy, parcel, notice, receipt, relationship, ending
    and attestation.
    """
    return dict(json.loads(fetch(lib.schema, *options(kind=kind))))


def visible(text: str) -> str:
    """The text with each invisible character written as <U+001B>: for reviewers and terminals."""
    return fetch(lib.visible, *text_argument(text, "text")).decode()

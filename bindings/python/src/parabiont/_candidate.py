"""Items that are made from notes."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

from . import _prototypes
from ._arguments import Document, as_json
from ._errors import bad_argument
from ._operations import CandidateOperations, Policy
from ._types import NotesFormat

Notes: TypeAlias = Document | os.PathLike[str] | Iterable[Any]
"""A path is a file of notes, and a string is the notes themselves. A list or a dict is taken as JSON."""


def content_of(notes: Notes) -> Document:
    if isinstance(notes, str | bytes | bytearray | memoryview | Mapping) or hasattr(notes, "__bytes__"):
        return notes  # type: ignore[return-value]
    if not isinstance(notes, Iterable) and not hasattr(notes, "model_dump"):
        raise bad_argument("notes", f"expected a Path, str, list or dict, not {type(notes).__name__}")
    return as_json(notes, "notes")


class Candidate(CandidateOperations, owns=_prototypes.Candidate):
    """Items that are made from notes. Give it to `approve` and to `Issuer.pack`."""

    @classmethod
    def from_notes(
        cls, notes: Notes, policy: Policy, *, format: NotesFormat | None = None, topic: str | None = None
    ) -> Self:
        """Makes items of Markdown, text, chat messages, a model's JSON or a delta file.

        A `Path` is read, and a `str` is the notes themselves. Secrets are masked, and long texts are split to
        the policy's size. `topic` is that of the items that name none, "notes" by default.
        """
        if isinstance(notes, os.PathLike):
            return cls._from_file(notes, policy, format=format, topic=topic)
        return cls._from_notes(content_of(notes), policy, format=format, topic=topic)

    def __bytes__(self) -> bytes:
        return self.json()

    def __repr__(self) -> str:
        return "<Candidate, closed>" if self._owned is None else f"<Candidate of {len(self.items)} items>"

"""Verified context."""

import sys
from ctypes import c_size_t, string_at
from itertools import repeat
from typing import Any, Literal, NamedTuple, NoReturn, final

from . import _abi
from ._abi import lib
from ._arguments import whole
from ._calls import copy, fetch, make
from ._policy import Policy
from ._results import Rendering, repr_without


class Item(NamedTuple):
    """One piece of context."""

    id: str
    kind: Literal["fact", "decision", "task", "constraint"]
    topic: str
    text: str

    def __repr__(self) -> str:
        return repr_without(self, "text")


# Makes an Item from a tuple without running any Python code.
_new_item: Any = tuple.__new__
_ITEM = repeat(Item)
_DECODED_WHOLE_BELOW = 32 * 1024


def _fields(pointer: _abi.Capsule) -> list[str]:
    view = lib.capsule_fields(pointer)
    block = string_at(view.ptr, view.len)
    # The separator is 00 FF, but splitting on two bytes is several times slower than on either one.
    if len(block) < _DECODED_WHOLE_BELOW:
        fields = block.decode("utf-8", "ignore").split("\0")
        if len(fields) == 8 + 4 * lib.capsule_item_count(pointer):  # Otherwise a text has a NUL of its own.
            return fields
    *ended, last = block.split(b"\xff")
    return [field[:-1].decode() for field in ended] + [last.decode()]


@final
class Capsule:
    """Context that has passed every check. Only verifying or reading makes one.

    It is a snapshot: to see a revocation or the end of the lease, read the bond again.
    """

    __slots__ = ("_fields", "_pointer", "_state")

    def __init__(self, pointer: _abi.Capsule) -> None:
        if type(pointer) is not _abi.Capsule:
            raise TypeError("only verifying or reading makes a Capsule")
        fields = _fields(pointer)
        items = iter(fields[8:])
        self._pointer = pointer
        self._fields = fields
        self._state: tuple[Item, ...] = tuple(map(_new_item, _ITEM, zip(items, items, items, items)))  # noqa: B905

    @property
    def bond_id(self) -> str:
        """The bond's id."""
        return self._fields[0]

    @property
    def issuer(self) -> str:
        """The name under which the signing key is trusted, or else that key's fingerprint."""
        return self._fields[1]

    @property
    def key(self) -> str:
        """The fingerprint of the signing key."""
        return self._fields[2]

    @property
    def audience(self) -> str:
        """Whom it is for."""
        return self._fields[3]

    @property
    def purpose(self) -> str:
        """What it is for."""
        return self._fields[4]

    @property
    def policy_digest(self) -> str:
        """The digest of the policy that it was packed and verified under."""
        return self._fields[5]

    @property
    def issued_at(self) -> int:
        """When it was packed, in Unix seconds."""
        return int(self._fields[6])

    @property
    def expires_at(self) -> int:
        """When its lease ends, in Unix seconds."""
        return int(self._fields[7])

    @property
    def state(self) -> tuple[Item, ...]:
        """The items, in the sender's order."""
        return self._state

    @property
    def policy(self) -> Policy:
        """The policy that it was verified under."""
        return Policy._of(make(_abi.Policy, lib.capsule_policy, self._pointer))

    def json(self) -> bytes:
        """The canonical JSON: the very bytes that the signature was checked over."""
        return copy(lib.capsule_json(self._pointer))

    def render(self, max_bytes: int | None = None) -> Rendering:
        """Writes the capsule as a block for a prompt, in at most `max_bytes` of UTF-8.

        Items that do not fit are left out from the end, and the block says so. It marks where the context
        ends; it cannot stop a model from obeying the text.
        """
        budget = sys.maxsize if max_bytes is None else whole(max_bytes, "max_bytes", 0, sys.maxsize)
        omitted = c_size_t()
        text = fetch(lib.capsule_render, self._pointer, budget, omitted).decode()
        return Rendering(text, tuple(item.id for item in self._state[len(self._state) - omitted.value :]))

    def __eq__(self, other: object) -> bool:
        return self._fields == other._fields if isinstance(other, Capsule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.bond_id)

    def __repr__(self) -> str:
        return f"<Capsule {self.bond_id} from {self.issuer}, items: {len(self._state)}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a saved Capsule would outlive its revocation; keep its bond_id, and read it again")

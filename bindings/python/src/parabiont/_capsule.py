"""Verified context."""

import sys
from ctypes import c_size_t, string_at
from itertools import repeat
from typing import Any, NoReturn, Self, final

from . import _prototypes
from ._abi import lib
from ._arguments import whole
from ._calls import copy, fetch, make
from ._operations import Policy
from ._types import Item, Rendering

# Makes an Item from a tuple without running any Python code.
_new_item: Any = tuple.__new__
_ITEM = repeat(Item)
_DECODED_WHOLE_BELOW = 32 * 1024


def _item_fields(pointer: _prototypes.Capsule) -> list[str]:
    """The fields of each item in turn, which end the capsule's one block of strings."""
    view, count = lib.capsule_fields(pointer), len(Item._fields) * lib.capsule_item_count(pointer)
    block = string_at(view.ptr, view.len)
    # The separator is 00 FF, but splitting on two bytes is several times slower than on either one.
    if len(block) < _DECODED_WHOLE_BELOW:
        fields = block.decode("utf-8", "ignore").split("\0")
        if len(fields) == block.count(0xFF) + 1:  # Otherwise a text has a NUL of its own.
            return fields[-count:]
    *ended, last = block.split(b"\xff")[-count:]
    return [field[:-1].decode() for field in ended] + [last.decode()]


@final
class Capsule:
    """Context that has passed every check. Only verifying or reading makes one.

    It is a snapshot: to see a revocation or the end of the lease, read the bond again.
    """

    __slots__ = ("_pointer", "_state")

    def __init__(self, pointer: _prototypes.Capsule) -> None:
        if type(pointer) is not _prototypes.Capsule:
            raise TypeError("only verifying or reading makes a Capsule")
        self._pointer = pointer
        self._state: tuple[Item, ...] | None = None

    @classmethod
    def _of(cls, pointer: _prototypes.Capsule) -> Self:
        return cls(pointer)

    @property
    def bond_id(self) -> str:
        """The bond's id."""
        return copy(lib.capsule_bond_id(self._pointer)).decode()

    @property
    def issuer(self) -> str:
        """The name under which the signing key is trusted, or else that key's fingerprint."""
        return copy(lib.capsule_issuer(self._pointer)).decode()

    @property
    def key(self) -> str:
        """The fingerprint of the signing key."""
        return copy(lib.capsule_key(self._pointer)).decode()

    @property
    def audience(self) -> str:
        """Whom it is for."""
        return copy(lib.capsule_audience(self._pointer)).decode()

    @property
    def purpose(self) -> str:
        """What it is for."""
        return copy(lib.capsule_purpose(self._pointer)).decode()

    @property
    def policy_digest(self) -> str:
        """The digest of the policy that it was packed and verified under."""
        return copy(lib.capsule_policy_digest(self._pointer)).decode()

    @property
    def issued_at(self) -> int:
        """When it was packed, in Unix seconds."""
        return int(lib.capsule_issued_at(self._pointer))

    @property
    def expires_at(self) -> int:
        """When its lease ends, in Unix seconds."""
        return int(lib.capsule_expires_at(self._pointer))

    @property
    def state(self) -> tuple[Item, ...]:
        """The items, in the sender's order."""
        if self._state is None:
            fields = iter(_item_fields(self._pointer))
            self._state = tuple(map(_new_item, _ITEM, zip(fields, fields, fields, fields)))  # noqa: B905
        return self._state

    @property
    def policy(self) -> Policy:
        """The policy that it was verified under."""
        return Policy._of(make(_prototypes.Policy, lib.capsule_policy, self._pointer))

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
        return Rendering(text, tuple(item.id for item in self.state[-omitted.value :]) if omitted else ())

    def __eq__(self, other: object) -> bool:
        return (
            (self.issuer, self.key, self.json()) == (other.issuer, other.key, other.json())
            if isinstance(other, Capsule)
            else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self.bond_id)

    def __repr__(self) -> str:
        return f"<Capsule {self.bond_id} from {self.issuer}, items: {lib.capsule_item_count(self._pointer)}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a saved Capsule would outlive its revocation; keep its bond_id, and read it again")


_prototypes.Capsule.wrapper = Capsule

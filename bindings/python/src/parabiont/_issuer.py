"""Reviewing, filtering and signing context."""

from collections.abc import Iterable

from . import _abi
from ._abi import lib
from ._arguments import Document, document, embedded, options
from ._calls import Handle, copy, fetch, make, parse
from ._errors import Withheld
from ._keys import PrivateKey
from ._policy import Policy
from ._results import Packed, Sealed


def approve(candidate: Document, ids: Iterable[str]) -> bytes:
    """Approves items of a candidate as they now stand, and returns the review for `Issuer.pack`."""
    return fetch(lib.review_approve, *document(candidate, "candidate"), *options(ids=ids))


class Issuer(Handle):
    """Filters and signs context under one policy."""

    def __init__(self, policy: Policy, key: PrivateKey) -> None:
        self._owned = make(
            _abi.Issuer, lib.issuer_new, Policy._argument(policy, "policy"), PrivateKey._argument(key, "key")
        )

    def pack(
        self,
        candidate: Document,
        review: Document,
        *,
        bond_id: str | None = None,
        now: int | None = None,
        strict: bool = False,
        updates: Document | None = None,
        rotation: bool = False,
    ) -> Packed:
        """Signs the items of a candidate that both the review and the policy let through.

        With `strict`, withholding an approved item raises `Refused`. The error has `withheld` too.
        `updates` is any envelope or parcel of the line whose text this one replaces. `rotation` says that this
        issuer's earlier key signed it.
        """
        inputs = *document(candidate, "candidate"), *document(review, "review")
        chosen = options(
            bond_id=bond_id,
            now=now,
            strict=strict or None,
            updates=embedded(updates, "updates"),
            rotation=rotation or None,
        )
        packed = make(_abi.Packed, lib.issuer_pack, self._pointer, *inputs, *chosen)
        withheld = [
            make(_abi.Withheld, lib.packed_withheld, packed, index)
            for index in range(lib.packed_withheld_count(packed))
        ]
        return Packed(
            copy(lib.packed_envelope(packed)),
            copy(lib.packed_bond_id(packed)).decode(),
            lib.packed_expires_at(packed),
            tuple(Withheld(copy(item.id).decode(), copy(item.reason).decode()) for item in withheld),
        )

    def parcel(
        self,
        envelope: Document,
        *,
        priority: str | None = None,
        renews: Document | None = None,
        fork_of: Document | None = None,
    ) -> Sealed:
        """Seals a manifest around an envelope that this issuer packed.

        `renews` is the envelope or parcel that this one was packed to update. `fork_of` is that of a closed bond,
        which this new line goes on from.
        """
        chosen = options(
            priority=priority, renews=embedded(renews, "renews"), fork_of=embedded(fork_of, "fork_of")
        )
        return parse(
            Sealed, fetch(lib.issuer_parcel, self._pointer, *document(envelope, "envelope"), *chosen)
        )

    def renew(self, previous: Document, *, now: int | None = None) -> Sealed:
        """Puts the items of an envelope or parcel on a new lease. This never undoes an update."""
        inputs = *document(previous, "previous"), *options(now=now)
        return parse(Sealed, fetch(lib.issuer_renew, self._pointer, *inputs))

    def notice(self, object: Document, *, now: int | None = None, rotation: bool = False) -> bytes:
        """The signed notice that closes the whole line of an envelope or parcel, wherever it is accepted.

        `rotation` says that this issuer's earlier key signed the object.
        """
        inputs = *document(object, "object"), *options(now=now, rotation=rotation)
        return fetch(lib.issuer_notice, self._pointer, *inputs)

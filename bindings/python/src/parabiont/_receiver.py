"""Accepting signed objects into a store, and reading bonds back out."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_char_p, c_void_p, cast
from typing import Any, Literal

from . import _abi
from ._abi import lib
from ._arguments import Document, StrPath, document, options, path, text
from ._calls import Handle, call, copy, fetch, make, parse
from ._capsule import Capsule
from ._errors import Error, bad_argument, error_from
from ._keys import PrivateKey, PublicKey, identity_argument
from ._page import Page
from ._results import Decision, Handled, Notification, decode
from ._store import Store
from ._verifier import Verifier


class Handover:
    """A capsule, and the recorded decision to hand it to a model."""

    def __init__(self, store: Store, decision_ref: str, capsule: Capsule) -> None:
        self._store = store
        self._decision_ref = decision_ref
        self._capsule = capsule
        self._concluded = False

    @property
    def capsule(self) -> Capsule:
        """The context."""
        return self._capsule

    @property
    def decision_ref(self) -> str:
        """The decision's reference in the history."""
        return self._decision_ref

    def never(self) -> None:
        """Records that the model was never given the capsule, however the block then ends."""
        self._concluded = True
        self._store.record_outcome(self._decision_ref, "never")

    def _conclude(self, outcome: Literal["executed", "failed"]) -> None:
        if not self._concluded:
            self._store.record_outcome(self._decision_ref, outcome)


class Receiver(Handle):
    """Accepts signed objects into a store, and reads bonds back out, by a verifier's keys, policies and clock.

    With an `identity`, its own account key, it signs receipts and can relate. With `require_receipts`, a bond
    cannot be read until its decision has one.
    """

    def __init__(
        self,
        verifier: Verifier,
        store: Store,
        *,
        identity: PrivateKey | None = None,
        require_receipts: bool = False,
    ) -> None:
        # A handle of its own, for outcomes, since the caller may close theirs.
        self._store = Store._of(Store._argument(store, "store"))
        self._owned = make(
            _abi.Receiver,
            lib.receiver_new,
            Verifier._argument(verifier, "verifier"),
            self._store._pointer,
            identity_argument(identity),
            *options(require_receipts=require_receipts),
        )

    def accept(
        self,
        object: Document,
        *,
        name: str | None = None,
        notification: Notification | Document | None = None,
    ) -> Decision:
        """Verifies any signed object and records it; an envelope or parcel becomes a bond.

        Only the reason "replay" means that it had arrived before. The `name` that it came under, or the
        `notification` that announced it, can only send it to triage.
        """
        chosen = options(name=name, notification=_notification_option(notification))
        decision = make(
            _abi.Decision, lib.receiver_accept, self._pointer, *document(object, "object"), *chosen
        )
        return parse(Decision, copy(lib.decision_json(decision)))

    def accept_batch(self, objects: Iterable[Document]) -> list[Decision | Error]:
        """Accepts objects in order, with one sync for every 128, and returns a decision or an error for each."""
        if isinstance(objects, str | bytes | Mapping) or not isinstance(objects, Iterable):
            raise bad_argument("objects", "expected a list of signed objects")
        spans = [document(each, "objects") for each in objects]
        views = (_abi.Str * len(spans))(*(_abi.Str(cast(c_char_p(data), c_void_p), n) for data, n in spans))
        results = json.loads(fetch(lib.receiver_accept_batch, self._pointer, views, len(spans)))
        return [
            error_from(result["error"]) if "error" in result else decode(Decision, result["decision"])
            for result in results
        ]

    def read(self, bond_id: str, *, latest: bool = False) -> Capsule:
        """Checks that a bond is not closed, and verifies it under the present clock, keys and policy.

        With `latest`, any id of a line gives its current capsule. It writes nothing.
        """
        return Capsule(
            make(_abi.Capsule, lib.receiver_read, self._pointer, *text(bond_id, "bond_id"), latest)
        )

    @contextmanager
    def hand_over(
        self,
        bond_id: str | None = None,
        *,
        newest: bool = False,
        latest: bool = False,
        consumer: str | None = None,
    ) -> Iterator[Handover]:
        """Reads a bond for the `with` block that gives it to a model, and records what came of that.

        The outcome is "executed" if the block ends normally, "failed" if it raises, and "never" after
        `Handover.never`. If the process dies first, it reads as "unresolved". Give either `bond_id`, or
        `newest` for the live bond that was accepted last, from any issuer.
        """
        reference, capsule = _abi.Buffer(), _abi.Capsule()
        chosen = options(bond_id=bond_id, newest=newest, latest=latest, consumer=consumer)
        with Store._of(self._store._pointer) as store:
            call(lib.receiver_hand_over, self._pointer, *chosen, reference, capsule)
            handover = Handover(store, copy(lib.buffer_str(reference)).decode(), Capsule(capsule))
            try:
                yield handover
            except BaseException as cause:
                try:
                    handover._conclude("failed")
                except Error as error:
                    cause.add_note(f"The outcome of {handover.decision_ref} was not recorded: {error}")
                raise
            handover._conclude("executed")

    def receive(
        self,
        folder: StrPath,
        *,
        retry: bool = False,
        wait_ms: int = 0,
        notification: Notification | Document | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> Page[Handled]:
        """Decides the files of a delivery folder: all of them, or the first `limit`.

        To watch a folder, call this in a loop with a `wait_ms` of a second or so; Python handles signals
        between the calls. `retry` reads refused/ instead, and `notification` takes only what it announces.
        """
        where, announced = path(folder, "folder"), _notification_option(notification)
        items: list[Any] = []
        while True:
            chosen = options(retry=retry, wait_ms=wait_ms, notification=announced, after=after, limit=limit)
            result = json.loads(fetch(lib.receiver_receive, self._pointer, *where, *chosen))
            items += result["items"]
            after, wait_ms = result["next"], 0
            if after is None or limit is not None:
                return Page(Handled, {"items": items, "next": after})

    def answer(self, decision_ref: str, *, yes: bool) -> Decision | None:
        """Answers an open question. A yes runs all of `accept` again, and a no returns None."""
        result = fetch(lib.receiver_answer, self._pointer, *options(decision_ref=decision_ref, yes=yes))
        return parse(Decision, result) if yes else None

    def offer(self, peer: PublicKey, surfaces: Iterable[str]) -> bytes:
        """The signed offer of a relationship to a trusted peer. A surface is "PURPOSE.AUDIENCE"."""
        inputs = PublicKey._argument(peer, "peer"), *options(surfaces=surfaces)
        return fetch(lib.receiver_offer, self._pointer, *inputs)

    def countersign(self, object: Document) -> bytes:
        """Agrees to a peer's offer or ending, records that, and returns the object for the peer to accept."""
        return fetch(lib.receiver_countersign, self._pointer, *document(object, "object"))

    def end_relationship(self, relationship_id: str) -> bytes:
        """Ends a relationship and its bonds, and returns the ending for the peer to accept or countersign."""
        return fetch(lib.receiver_end_relationship, self._pointer, *options(relationship_id=relationship_id))

    def close(self) -> None:
        super().close()
        self._store.close()


def _notification_option(notification: Notification | Document | None) -> object:
    if notification is None:
        return None
    if isinstance(notification, Notification):
        notification = notification.to_json()
    try:
        return json.loads(document(notification, "notification")[0])
    except (ValueError, RecursionError):
        raise bad_argument("notification", "expected JSON") from None

"""Accepting signed objects into a store, and reading bonds back out."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_char_p, c_void_p, cast

from . import _prototypes
from ._abi import lib
from ._arguments import Document, StrPath, document
from ._block import Block
from ._calls import fetch
from ._capsule import Capsule
from ._decoding import decode
from ._errors import Error, bad_argument, error_from
from ._operations import HandoverOperations, ReceiverOperations
from ._page import Page
from ._prototypes import Str
from ._types import Decision, Handled, Notification

# Python handles signals between calls, so this bounds how long an idle watch takes to notice Ctrl-C.
_WATCH_WAIT_MS = 200


class Handover(HandoverOperations, owns=_prototypes.Handover):
    """A capsule, and the recorded decision to hand it to a model."""

    capsule: Capsule
    """The context."""
    decision_ref: str
    """The decision's reference in the history."""

    def never(self) -> None:
        """Records that the model was never given the capsule, however the block then ends."""
        self._conclude("never")

    def __repr__(self) -> str:
        return f"<Handover {self.decision_ref}>"


class Receiver(ReceiverOperations, owns=_prototypes.Receiver):
    """Accepts signed objects into a store, and reads bonds back out, by a verifier's keys, policies and clock."""

    def accept_batch(self, objects: Iterable[Document]) -> list[Decision | Error]:
        """Accepts objects in order, with one sync for every 128, and returns a decision or an error for each."""
        if isinstance(objects, str | bytes | Mapping) or not isinstance(objects, Iterable):
            raise bad_argument("objects", "expected a list of signed objects")
        spans = [document(each, "objects") for each in objects]
        views = (Str * len(spans))(*(Str(cast(c_char_p(data), c_void_p), n) for data, n in spans))
        results = json.loads(fetch(lib.receiver_accept_batch, self._pointer, views, len(spans)))
        return [
            error_from(result["error"]) if "error" in result else decode(Decision, result["decision"])
            for result in results
        ]

    def hand_over(
        self,
        bond_id: str | None = None,
        *,
        newest: bool = False,
        latest: bool = False,
        consumer: str | None = None,
    ) -> Block[Handover]:
        """Reads a bond for the `with` or `async with` block that gives it to a model, and records the outcome.

        The outcome is "executed" if the block ends normally, "failed" if it raises, and "never" after
        `Handover.never`. If the process dies first, it reads as "unresolved". Give either `bond_id`, or
        `newest` for the live bond that was accepted last, from any issuer.
        """
        return Block(self._handing_over(bond_id, newest, latest, consumer), if_skipped=Handover.never)

    @contextmanager
    def _handing_over(
        self, bond_id: str | None, newest: bool, latest: bool, consumer: str | None
    ) -> Iterator[Handover]:
        with self._begin_hand_over(
            bond_id=bond_id, newest=newest, latest=latest, consumer=consumer
        ) as handover:
            handover.capsule, handover.decision_ref = handover._capsule(), handover._decision_ref()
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

        `retry` reads refused/ instead, and `notification` takes only what it announces.
        """
        items: list[Handled] = []
        while True:
            page = self._receive(
                folder, retry=retry, wait_ms=wait_ms, notification=notification, after=after, limit=limit
            )
            items += page.items
            after, wait_ms = page.next, 0
            if after is None or limit is not None:
                return Page(tuple(items), {"next": after})

    def watch(self, folder: StrPath) -> Iterator[Handled]:
        """Yields each file of a delivery folder as it is decided, until the receiver is closed.

        A file that stays is reported again only when its reason changes.
        """
        with self._watch(folder) as watcher:
            while self._owned is not None:
                yield from watcher.poll(_WATCH_WAIT_MS)

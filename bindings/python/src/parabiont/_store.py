"""A receiver's memory, and the changes to it that need no key."""

import binascii
import json
from collections.abc import Iterable
from typing import Any, Literal, Self, TypeVar, cast

from . import _abi, _arguments
from ._abi import lib
from ._arguments import Document, StrPath, document, options, raw, seconds, text
from ._calls import Handle, call, fetch, make, parse
from ._keys import PublicKey
from ._page import Page, Refusals
from ._results import (
    Bond,
    BondState,
    Capabilities,
    CleanHistory,
    DecisionStatus,
    Entry,
    Handoff,
    Head,
    KeyRevocation,
    Notification,
    Pruned,
    Question,
    Relationship,
    Restored,
    Revocation,
)

T = TypeVar("T")


class Store(Handle):
    """Bonds, closures and a hash-linked history. Processes can share one, also across a fork.

    A call that has returned is synced to disk.
    """

    @classmethod
    def open(cls, location: StrPath, *, create: bool = False) -> Self:
        """Opens the store at a path or a postgres:// URL. Where there is none, only `create` makes one."""
        return cls._of(make(_abi.Store, lib.store_open, *_arguments.path(location, "location"), create))

    @classmethod
    def on_demand(cls, location: StrPath) -> Self:
        """A store that is opened at its first use, and made only by a node's start or a valid first capsule."""
        return cls._of(make(_abi.Store, lib.store_on_demand, *_arguments.path(location, "location")))

    def at(self, now: int) -> Self:
        """Another handle of this store, whose clock is fixed. A receiver goes by its verifier's instead."""
        return self._of(make(_abi.Store, lib.store_at, self._pointer, seconds(now, "now")))

    def revoke(self, bond_id: str) -> Revocation:
        """Closes a bond and its whole line for good, and erases the text. Doing it again is harmless."""
        result = make(_abi.Revocation, lib.store_revoke, self._pointer, *text(bond_id, "bond_id"))
        return Revocation(result.seen, "pending" if result.erasure_pending else "done")

    def revoke_key(
        self, fingerprint: str | None = None, *, issuer: str | None = None, dry_run: bool = False
    ) -> KeyRevocation:
        """Closes every bond that a key has signed or ever will, and erases their text.

        Give either the key's `fingerprint`, or an `issuer`'s name for all of its keys.
        """
        return self._ask(
            KeyRevocation, lib.store_revoke_key, fingerprint=fingerprint, issuer=issuer, dry_run=dry_run
        )

    def bonds(
        self,
        *,
        state: BondState | None = None,
        issuer: str | None = None,
        purpose: str | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> Page[Bond]:
        """Lists bonds in the order of their acceptance."""
        return self._list(
            Page, Bond, lib.store_bonds, after, limit, state=state, issuer=issuer, purpose=purpose
        )

    def newest(self, *, issuer: str | None = None, purpose: str | None = None) -> Bond:
        """The live bond that was accepted last. With none, it raises `Absent`."""
        return self._ask(Bond, lib.store_newest, issuer=issuer, purpose=purpose)

    def prune(self, *, dry_run: bool = False) -> Pruned:
        """Erases the text of expired and closed bonds."""
        return self._ask(Pruned, lib.store_prune, dry_run=dry_run)

    def prune_folder(self, folder: StrPath, *, dry_run: bool = False) -> int:
        """Removes expired objects and week-old junk from a delivery folder's refused/, and counts them."""
        return self._ask(dict[str, int], lib.store_prune_folder, folder=folder, dry_run=dry_run)["removed"]

    def history(
        self,
        *,
        bond_id: str | None = None,
        lenient: bool = False,
        after: str | None = None,
        limit: int | None = None,
    ) -> Page[Entry]:
        """Lists the timeline. For repair work, `lenient` labels damage instead of raising `Unknown`."""
        return self._list(Page, Entry, lib.store_history, after, limit, bond_id=bond_id, lenient=lenient)

    def verify_history(self, head: Head | None = None) -> CleanHistory:
        """Checks the whole history, and that it passes through a head kept elsewhere.

        Damage raises `Unknown`, with `first_bad` in its details.
        """
        return self._ask(CleanHistory, lib.store_verify_history, head=_head_option(head))

    def export_history(self, to: StrPath) -> CleanHistory:
        """Writes the history to a new file as JSON Lines, for `verify_export`."""
        return self._ask(CleanHistory, lib.store_export_history, to=to)

    def refusals(self, *, after: str | None = None, limit: int | None = None) -> Refusals:
        """Lists the refusal records that are outside the chain."""
        return cast(Refusals, self._list(Refusals, dict[str, Any], lib.store_refusals, after, limit))

    def decision(self, decision_ref: str) -> DecisionStatus:
        """Looks a decision up."""
        return self._ask(DecisionStatus, lib.store_decision, decision_ref=decision_ref)

    def record_outcome(
        self, decision_ref: str, outcome: Literal["executed", "failed", "never"]
    ) -> DecisionStatus:
        """Records what came of a hand-over. `Receiver.hand_over` does it for you, unless the process dies."""
        return self._ask(DecisionStatus, lib.store_record_outcome, decision_ref=decision_ref, outcome=outcome)

    def attach_receipt(self, decision_ref: str, minter: PublicKey, signature: bytes) -> DecisionStatus:
        """Attaches an outside minter's 64-byte Ed25519 signature of a decision's `statement`."""
        encoded = binascii.b2a_base64(raw(signature, "signature")[0], newline=False).decode()
        inputs = PublicKey._argument(minter, "minter"), *options(decision_ref=decision_ref, signature=encoded)
        return parse(DecisionStatus, fetch(lib.store_attach_receipt, self._pointer, *inputs))

    def refuse_receipt(self, decision_ref: str, reason: str, *, owner: str | None = None) -> DecisionStatus:
        """Records that a minter refused to make a receipt. Give `owner` only if the refusal names it."""
        return self._ask(
            DecisionStatus, lib.store_refuse_receipt, decision_ref=decision_ref, reason=reason, owner=owner
        )

    def questions(
        self, *, all: bool = False, after: str | None = None, limit: int | None = None
    ) -> Page[Question]:
        """Lists the questions that wait for an answer or, with `all`, the settled ones too."""
        return self._list(Page, Question, lib.store_questions, after, limit, all=all)

    def report_probe(self, decision_ref: str, channel: str, *, answered: bool) -> Question:
        """Records whether the channel to whoever should answer a question responded; silence escalates it."""
        return self._ask(
            Question, lib.store_report_probe, decision_ref=decision_ref, channel=channel, answered=answered
        )

    def publish(
        self,
        object: Document,
        folder: StrPath,
        *,
        priority: str | None = None,
        from_agent: str | None = None,
        now: int | None = None,
    ) -> tuple[Notification, ...]:
        """`parabiont.publish`, to every folder that a handoff has taken the line to."""
        inputs = *document(object, "object"), *_arguments.path(folder, "folder")
        chosen = options(priority=priority, from_agent=from_agent, now=now)
        return parse(tuple[Notification, ...], fetch(lib.store_publish, self._pointer, *inputs, *chosen))

    def hand_off(
        self, folder: StrPath, name: str, *, window_seconds: int, to: StrPath, preserved: Iterable[str]
    ) -> Handoff:
        """Opens a handoff window for a published object, on the first call.

        A call after the window has lapsed moves the object to the second folder, if it is still unclaimed.
        `preserved` records what carries over, such as "content" and "lease".
        """
        return self._ask(
            Handoff,
            lib.store_hand_off,
            folder=folder,
            name=name,
            window_seconds=window_seconds,
            to=to,
            preserved=preserved,
        )

    def relationships(self, *, after: str | None = None, limit: int | None = None) -> Page[Relationship]:
        """Lists relationships."""
        return self._list(Page, Relationship, lib.store_relationships, after, limit)

    def abandon_relationship(self, relationship_id: str) -> Relationship:
        """Ends a relationship and its bonds from this side alone, with no key."""
        return self._ask(Relationship, lib.store_abandon_relationship, relationship_id=relationship_id)

    def allow_envelopes(self, issuer: str) -> None:
        """Takes bare envelopes again from an issuer that a relationship made parcel-only."""
        call(lib.store_allow_envelopes, self._pointer, *options(issuer=issuer))

    def backup(self, to: StrPath) -> CleanHistory:
        """Writes a checked copy to a new SQLite file while the store is in use."""
        return self._ask(CleanHistory, lib.store_backup, to=to)

    def restore_to(self, location: StrPath, *, merge: bool = False) -> Restored:
        """Rebuilds a store from this one, its backup, undoing none of its closures.

        With `merge`, this may be the backup of another store, and the two become one.
        """
        return self._ask(Restored, lib.store_restore_to, location=location, merge=merge)

    def move_to(self, location: StrPath) -> CleanHistory:
        """Retires this store and moves it, history intact, to a location that has none.

        Calling it again finishes a move that was broken off.
        """
        return self._ask(CleanHistory, lib.store_move_to, location=location)

    def undo_move(self) -> CleanHistory:
        """Puts the store back into service after a move that was broken off."""
        return self._ask(CleanHistory, lib.store_undo_move)

    def _ask(self, kind: type[T], function: Any, /, **given: object) -> T:
        return parse(kind, fetch(function, self._pointer, *options(**given)))

    def _list(
        self,
        page: type[Page[T]],
        kind: type[T],
        function: Any,
        after: str | None,
        limit: int | None,
        **query: object,
    ) -> Page[T]:
        def more(after: str) -> Page[T]:
            return self._list(page, kind, function, after, limit, **query)

        result = json.loads(fetch(function, self._pointer, *options(after=after, limit=limit, **query)))
        return page(kind, result, more if limit is None else None)


def verify_export(path: StrPath, head: Head | None = None) -> CleanHistory:
    """Checks an exported history without its store."""
    return parse(CleanHistory, fetch(lib.verify_export, *options(path=path, head=_head_option(head))))


def capabilities() -> Capabilities:
    """Says what this build records, keeps apart and leaves out."""
    return parse(Capabilities, fetch(lib.capabilities))


def _head_option(head: Head | None) -> object:
    return head._asdict() if isinstance(head, Head) else head

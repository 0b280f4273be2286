"""What calls return: frozen, and read by name. Signed objects are bytes, and times are Unix seconds."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias, get_args, get_origin

from ._errors import Error, Withheld, error_from

BondState: TypeAlias = Literal[
    "live", "expired", "superseded", "revoked", "issuer-revoked", "relationship-ended", "unknown"
]
Branch: TypeAlias = Literal["resume", "reseed", "no-identity"]
Erasure: TypeAlias = Literal["done", "pending"]
Outcome: TypeAlias = Literal["executed", "failed", "never", "unresolved"]
Verdict: TypeAlias = Literal["continue", "fork", "triage", "refuse"]


def repr_without(value: NamedTuple, *hidden: str) -> str:
    """A `repr` that leaves out the fields that hold item text, since a log is beyond a withdrawal's reach."""
    shown = (f"{name}={field!r}" for name, field in value._asdict().items() if name not in hidden)
    return f"{type(value).__name__}({', '.join(shown)}, ...)"


class KeyFiles(NamedTuple):
    """Where a key pair was saved."""

    private_key: str
    public_key: str
    fingerprint: str


class Selection(NamedTuple):
    """The ids that packing would send, and what it would leave out."""

    items: tuple[str, ...]
    withheld: tuple[Withheld, ...]


class Packed(NamedTuple):
    """A signed envelope, and what was left out of it."""

    envelope: bytes
    bond_id: str
    expires_at: int
    withheld: tuple[Withheld, ...]

    def __repr__(self) -> str:
        return repr_without(self, "envelope")


class Sealed(NamedTuple):
    """A parcel, and its place in its line."""

    parcel: bytes
    bond_id: str
    line: str
    generation: int
    expires_at: int

    def __repr__(self) -> str:
        return repr_without(self, "parcel")


class Rendering(NamedTuple):
    """A block for a prompt, and the ids of the items that did not fit in it."""

    text: str
    omitted: tuple[str, ...]

    def __repr__(self) -> str:
        return repr_without(self, "text")

    def __str__(self) -> str:
        return self.text


class Inspection(NamedTuple):
    """What an object says of itself. Nothing in it has been checked."""

    verification_state: str
    stopped_at: str | None
    reason: str
    message: str
    object_type: str
    name: str | None
    content_digest: str
    internally_consistent: bool | None
    claimed: dict[str, Any]

    def __repr__(self) -> str:
        return repr_without(self, "claimed")


class NotificationMetadata(NamedTuple):
    """What a notification announces."""

    envelope_name: str
    envelope_ref: str | None
    schema: str | None
    verification_state: str | None


class Notification(NamedTuple):
    """Word that an object has been published. It is unsigned, and proves nothing."""

    from_agent: str | None
    to_agent: str | None
    poll_type: str | None
    metadata: NotificationMetadata

    def to_json(self) -> bytes:
        """The notification, to be sent."""
        return json.dumps(self._asdict() | {"metadata": self.metadata._asdict()}).encode()


class Head(NamedTuple):
    """The last record of a history. Kept elsewhere, it shows whether the store has been put back."""

    seq: int
    hash: str


class Receipt(NamedTuple):
    """What a receiver signed about one decision."""

    decision_ref: str
    decision: Verdict
    reason: str | None
    bond_id: str | None
    content_digest: str
    issued_at: int
    head: Head


class Decision(NamedTuple):
    """The decision to take an object, synced to disk.

    A relationship or attestation has "" as its `bond_id`. For a notice, `seen` says whether the store knew its
    line; if not, the line is blocked all the same.
    """

    verification_state: str
    decision: Verdict
    decision_ref: str
    object_type: str
    bond_id: str
    items: int
    receipt: bytes | None
    seen: bool | None


class Handled(NamedTuple):
    """One file of a delivery folder, with either its decision or its error."""

    name: str
    fate: Literal["removed", "set-aside", "left"]
    decision: Decision | None
    error: Error | None


class Bond(NamedTuple):
    """An accepted capsule, without its text."""

    bond_id: str
    state: BondState
    issuer: str
    key: str
    audience: str
    purpose: str
    issued_at: int
    expires_at: int
    items: int
    line: str
    generation: int
    decision_ref: str
    revision: int


class Revocation(NamedTuple):
    """A revocation, synced to disk. What was not `seen` is blocked all the same, but check for a typo."""

    seen: bool
    erasure: Erasure


class KeyRevocation(NamedTuple):
    """The keys that were revoked, and how many texts were erased. What was not `seen` is blocked too."""

    seen: bool
    erasure: Erasure
    keys: tuple[str, ...]
    issuer: str | None
    erased: int


class Pruned(NamedTuple):
    """How many texts were erased."""

    erased: int
    erasure: Erasure


class Entry(NamedTuple):
    """One record of the history. Only a lenient reading gives entries with `damage`."""

    seq: int
    at: int | None
    summary: str
    outcome: Outcome | None
    damage: str | None
    record: dict[str, Any] | None


class CleanHistory(NamedTuple):
    """A history that passed every check."""

    history: Literal["clean"]
    head: Head


class ReceiptAttempt(NamedTuple):
    """A minter's refusal to make a receipt."""

    state: str
    owner: str
    reason: str
    is_not: tuple[str, ...]


class DecisionStatus(NamedTuple):
    """A decision, with what has come of it. An outside minter signs `statement` to make its receipt."""

    decision_ref: str
    decision: Verdict
    reason: str | None
    bond_id: str | None
    content_digest: str
    issued_at: int
    head: Head
    outcome: Outcome | None
    receipt_state: Literal["present", "not-needed", "not-attempted", "refused-by-minter"]
    receipt: bytes | None
    receipt_attempt: ReceiptAttempt | None
    statement: bytes


class Question(NamedTuple):
    """An authentic object that is held in triage."""

    decision_ref: str
    state: Literal["open", "escalated", "approved", "declined", "closed"]
    bond_id: str
    issuer: str
    disagreements: tuple[Literal["name", "schema", "fork"], ...]
    claimed_name: str | None
    claimed_schema: str | None
    asked_at: int
    expires_at: int


class Handoff(NamedTuple):
    """Where a handoff window stands."""

    state: Literal["waiting", "claimed", "moved"]
    lapses_at: int
    notification: Notification | None


class Relationship(NamedTuple):
    """An agreement between two accounts, which are named by their keys' fingerprints."""

    relationship_id: str
    state: Literal["active", "ended-unilaterally", "ended-together"]
    account: str
    peer: str
    surfaces: tuple[str, ...]
    object: bytes


class Restored(NamedTuple):
    """What a restore did. `carried` counts the closing facts kept from the live store."""

    backup: Head
    carried: int
    unreadable: int
    had_live_store: bool
    erasure: Erasure


class Restart(NamedTuple):
    """The choice between resume and reseed, with its grounds."""

    branch: Branch
    reason: str
    head: Head | None


class Start(NamedTuple):
    """The receipt of a node's start."""

    branch: Branch
    reason: str
    head: Head | None
    decision_ref: str
    runtime_id: str | None
    epoch: int | None


class Attested(NamedTuple):
    """A fresh attestation, for the peer to accept."""

    relationship_id: str
    attestation: bytes
    expires_at: int


class Unattested(NamedTuple):
    """A relationship that got no attestation, and why."""

    relationship_id: str
    reason: str


class Reattestation(NamedTuple):
    """What became of each relationship."""

    refreshed: tuple[Attested, ...]
    skipped: tuple[Unattested, ...]
    refused: tuple[Unattested, ...]


class RecordKind(NamedTuple):
    """A kind of record, and what reads it."""

    kind: str
    consumer: str


class StateSet(NamedTuple):
    """States that are never merged."""

    of: str
    states: tuple[str, ...]


class Capabilities(NamedTuple):
    """What this build records, keeps apart and leaves out."""

    version: str
    engines: tuple[str, ...]
    records: tuple[RecordKind, ...]
    never_merged: tuple[StateSet, ...]
    left_out: tuple[str, ...]


def decode(kind: Any, value: Any) -> Any:
    """Parsed JSON as the type `kind`. Keys that a later library adds are passed over."""
    return _decoder(kind)(value)


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    if kind is bytes:
        return str.encode
    if kind is str:
        return lambda value: value or ""
    if kind is Error:
        return error_from
    if hasattr(kind, "_fields"):
        fields = [(name, _decoder(field)) for name, field in kind.__annotations__.items()]
        return lambda value: kind._make([convert(value[name]) for name, convert in fields])
    if get_origin(kind) is tuple:
        each = _decoder(get_args(kind)[0])
        return lambda value: tuple(map(each, value))
    if type(None) in get_args(kind):
        present = _decoder(get_args(kind)[0])
        return lambda value: None if value is None else present(value)
    return lambda value: value

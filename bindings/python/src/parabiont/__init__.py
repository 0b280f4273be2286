"""Hand reviewed, signed context from one AI agent to another.

To verify: `Policy.load`, `PublicKey.load`, `Verifier.verify`.
To pack: `approve`, `Issuer.pack`.
To keep and revoke: `Store.open`, `Receiver.accept`, `Receiver.read`, `Store.revoke`.
"""

from . import _abi
from ._arguments import Document
from ._capsule import Capsule, Item
from ._errors import Absent, Error, Invalid, Refused, Unknown, Withheld
from ._issuer import Issuer, approve
from ._keys import PrivateKey, PublicKey
from ._node import Node
from ._objects import Surface, inspect, publish, schema, visible
from ._page import Page, Refusals
from ._policy import Policy
from ._receiver import Handover, Receiver
from ._results import (
    Attested,
    Bond,
    BondState,
    Capabilities,
    CleanHistory,
    Decision,
    DecisionStatus,
    Entry,
    Handled,
    Handoff,
    Head,
    Inspection,
    KeyFiles,
    KeyRevocation,
    Notification,
    NotificationMetadata,
    Outcome,
    Packed,
    Pruned,
    Question,
    Reattestation,
    Receipt,
    ReceiptAttempt,
    RecordKind,
    Relationship,
    Rendering,
    Restart,
    Restored,
    Revocation,
    Sealed,
    Selection,
    Start,
    StateSet,
    Unattested,
)
from ._store import Store, capabilities, verify_export
from ._verifier import Verifier

__all__ = [
    "Absent",
    "Attested",
    "Bond",
    "BondState",
    "Capabilities",
    "Capsule",
    "CleanHistory",
    "Decision",
    "DecisionStatus",
    "Document",
    "Entry",
    "Error",
    "Handled",
    "Handoff",
    "Handover",
    "Head",
    "Inspection",
    "Invalid",
    "Issuer",
    "Item",
    "KeyFiles",
    "KeyRevocation",
    "Node",
    "Notification",
    "NotificationMetadata",
    "Outcome",
    "Packed",
    "Page",
    "Policy",
    "PrivateKey",
    "Pruned",
    "PublicKey",
    "Question",
    "Reattestation",
    "Receipt",
    "ReceiptAttempt",
    "Receiver",
    "RecordKind",
    "Refusals",
    "Refused",
    "Relationship",
    "Rendering",
    "Restart",
    "Restored",
    "Revocation",
    "Sealed",
    "Selection",
    "Start",
    "StateSet",
    "Store",
    "Surface",
    "Unattested",
    "Unknown",
    "Verifier",
    "Withheld",
    "approve",
    "capabilities",
    "features",
    "inspect",
    "publish",
    "schema",
    "verify_export",
    "visible",
]

__version__: str = _abi.lib.version().decode()
"""The release of the library that is loaded."""

features = frozenset(name for name, bit in _abi.FEATURES.items() if _abi.lib.features() & bit)
"""Which of "store" and "postgres" the library that is loaded has."""

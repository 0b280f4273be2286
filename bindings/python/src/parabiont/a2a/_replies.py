"""What a receiver tells a sender, and what the sender makes of it."""

from typing import Any, NamedTuple, get_args

from .. import Decision, Error, Reason, Refused, Unknown
from ._wire import DENIED


class Delivery(NamedTuple):
    """The receiver has the object. After a `replay` it had it already, and names no bond or items."""

    bond_id: str | None
    items: int | None
    replay: bool
    receipt: bytes | None = None
    """The receiver's signed receipt, if it has an identity. `PublicKey.verify_receipt` checks it."""


def acceptance(decision: Decision) -> dict[str, object]:
    reply: dict[str, object] = {"accepted": True, "bond_id": decision.bond_id, "items": decision.items}
    if decision.receipt:
        reply["receipt"] = decision.receipt.decode()
    return reply


def denial(error: Error | None = None) -> dict[str, object]:
    """Whoever reaches the port may be a stranger, so only a trusted key's object gets its cause."""
    reply: dict[str, object] = {"accepted": False, "reason": DENIED}
    if error is None:
        return reply
    if not isinstance(error, Refused) or error.reason == "not-yet-valid":
        reply["retry"] = True
    if error.reason == "replay":
        reply["replay"] = True
    if _follows_a_good_signature(error):
        reply["cause"] = error.reason
        if receipt := error.details.get("receipt"):
            reply["receipt"] = receipt
    return reply


def _follows_a_good_signature(error: Error) -> bool:
    # Anybody can sign a relationship between two keys of their own.
    is_past_the_signature = error.stopped_at in ("policy-verified", "continuation-approved")
    return isinstance(error, Refused) and is_past_the_signature and error.reason != "not-a-party"


def delivery_of(reply: dict[str, Any]) -> Delivery:
    """Raises `Refused` or `Unknown` as the receiver says, and `ValueError` if this is no reply at all."""
    receipt = reply["receipt"] if isinstance(reply.get("receipt"), str) else None
    signed = receipt.encode() if receipt else None
    cause = reply["cause"] if reply.get("cause") in get_args(Reason) else None
    match reply:
        # A data part that has been through protobuf has doubles for integers.
        case {"accepted": True, "bond_id": str() | None as bond_id, "items": int() | float() as items} if (
            items % 1 == 0
        ):
            return Delivery(bond_id, int(items), replay=False, receipt=signed)
        case {"accepted": False, "replay": True}:
            return Delivery(None, None, replay=True, receipt=signed)
        case {"accepted": False, "retry": True} if cause == "not-yet-valid":
            raise Unknown("not-delivered", "it is dated ahead of the receiver's clock; try again")
        case {"accepted": False, "retry": True}:
            raise Unknown("not-delivered", "the receiver could not decide now; try again")
        case {"accepted": False} if cause:
            details = {"receipt": receipt} if receipt else {}
            raise Refused(cause, "the receiver trusts its signature, and refused it", None, details)
        case {"accepted": False}:
            raise Refused(
                DENIED, "the receiver refused it, and may not trust its key; its log has the reason"
            )
    raise ValueError("the reply is not a parabiont receiver's")

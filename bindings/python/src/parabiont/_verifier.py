"""Checking envelopes, with no store."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from . import _prototypes
from ._abi import lib
from ._arguments import Document, document, seconds
from ._calls import failure
from ._capsule import Capsule
from ._errors import bad_argument
from ._operations import Policy, PublicKey, VerifierBuilder, VerifierOperations

T = TypeVar("T")


def _each(given: T | Iterable[T]) -> Iterable[T]:
    return given if isinstance(given, Iterable) else [given]


def _each_named(given: Mapping[str, T | Iterable[T]] | None, argument: str) -> list[tuple[str, T]]:
    if not isinstance(given, Mapping | None):
        raise bad_argument(argument, "expected a dict whose keys are issuers' names")
    named: list[tuple[str, list[T]]] = [(name, list(_each(values))) for name, values in (given or {}).items()]
    if not all(values for _, values in named):
        raise bad_argument(argument, "an issuer's list is empty")
    return [(name, value) for name, values in named for value in values]


class Verifier(VerifierOperations, owns=_prototypes.Verifier):
    """Checks envelopes. It never changes. Keep one for long: it gets faster on the keys that it sees most.

    A capsule is judged by the policy whose digest it names. Each of `keys` is an issuer of its own, known by
    its fingerprint; `issuers` trusts keys under a name, and several under one name give rotation. An issuer
    in `issuer_policies` may sign only under the policies given there, and `policy` is for the others. `leeway`
    lets the sender's clock run that many seconds ahead. `clock` fixes the time, also for a `Receiver`.
    """

    def __init__(
        self,
        policy: Policy | Iterable[Policy] = (),
        keys: PublicKey | Iterable[PublicKey] = (),
        *,
        issuers: Mapping[str, PublicKey | Iterable[PublicKey]] | None = None,
        issuer_policies: Mapping[str, Policy | Iterable[Policy]] | None = None,
        leeway: int = 0,
        clock: int | None = None,
    ) -> None:
        builder = VerifierBuilder()
        for each in _each(policy):
            builder.policy(each)
        for key in _each(keys):
            builder.key(key)
        for name, key in _each_named(issuers, "issuers"):
            builder.issuer(name, key)
        for name, each in _each_named(issuer_policies, "issuer_policies"):
            builder.issuer_policy(name, each)
        builder.leeway(leeway)
        if clock is not None:
            builder.clock(clock)
        self._owned = builder.build()._pointer

    def verify(self, envelope: Document, now: int | None = None) -> Capsule:
        """Checks an envelope or parcel: signature, time and policy. Revocations are a `Receiver`'s business."""
        # This runs before every model call, so it does without `make`.
        data, size = document(envelope, "envelope")
        out, error = _prototypes.Capsule(), _prototypes.Error()
        if now is None:
            failed = lib.verifier_verify(self._pointer, data, size, out, error)
        else:
            failed = lib.verifier_verify_at(self._pointer, data, size, seconds(now, "now"), out, error)
        if failed:
            raise failure(error)
        return Capsule(out)

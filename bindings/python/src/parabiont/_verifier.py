"""Checking envelopes, with no store."""

from collections.abc import Iterable, Mapping

from . import _abi
from ._abi import lib
from ._arguments import Document, document, seconds, text, whole
from ._calls import Handle, call, failure, make
from ._capsule import Capsule
from ._errors import bad_argument
from ._keys import PublicKey
from ._policy import Policy


def _each(given: object) -> Iterable[object]:
    return given if isinstance(given, Iterable) else [given]


class Verifier(Handle):
    """Checks envelopes. It never changes. Keep one for long: it gets faster on the keys that it sees most.

    A capsule is judged by the policy whose digest it names. Each of `keys` is an issuer of its own, known by
    its fingerprint; `issuers` trusts keys under a name, and several under one name give rotation. `leeway`
    lets the sender's clock run that many seconds ahead. `clock` fixes the time, also for a `Receiver`.
    """

    def __init__(
        self,
        policy: Policy | Iterable[Policy],
        keys: PublicKey | Iterable[PublicKey] = (),
        *,
        issuers: Mapping[str, PublicKey | Iterable[PublicKey]] | None = None,
        leeway: int = 0,
        clock: int | None = None,
    ) -> None:
        if not isinstance(issuers, Mapping | None):
            raise bad_argument("issuers", "expected a dict of names and their keys")
        builder = make(_abi.VerifierBuilder, lib.verifier_builder_new)
        for each in _each(policy):
            call(lib.verifier_builder_policy, builder, Policy._argument(each, "policy"))
        for key in _each(keys):
            call(lib.verifier_builder_key, builder, PublicKey._argument(key, "keys"))
        for name, named in (issuers or {}).items():
            for key in _each(named):
                pointer = PublicKey._argument(key, "issuers")
                call(lib.verifier_builder_issuer, builder, *text(name, "issuers"), pointer)
        call(lib.verifier_builder_leeway, builder, whole(leeway, "leeway", 0, 2**32 - 1))
        if clock is not None:
            call(lib.verifier_builder_clock, builder, seconds(clock, "clock"))
        self._owned = make(_abi.Verifier, lib.verifier_builder_build, builder)

    def verify(self, envelope: Document, now: int | None = None) -> Capsule:
        """Checks an envelope or parcel: signature, time and policy. Revocations are a `Receiver`'s business."""
        # This runs before every model call, so it does without `make`.
        data, size = document(envelope, "envelope")
        out, error = _abi.Capsule(), _abi.Error()
        if now is None:
            failed = lib.verifier_verify(self._pointer, data, size, out, error)
        else:
            failed = lib.verifier_verify_at(self._pointer, data, size, seconds(now, "now"), out, error)
        if failed:
            raise failure(error)
        return Capsule(out)

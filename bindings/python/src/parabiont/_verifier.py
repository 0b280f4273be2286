"""Checking envelopes, with no store."""

from collections.abc import Iterable, Mapping

from . import _abi
from ._abi import lib
from ._arguments import Document, Span, document, seconds, text, whole
from ._calls import Handle, call, failure, make
from ._capsule import Capsule
from ._errors import bad_argument
from ._keys import PublicKey
from ._policy import Policy


def _each(given: object) -> Iterable[object]:
    return given if isinstance(given, Iterable) else [given]


def _each_named(given: object, argument: str) -> list[tuple[Span, object]]:
    if not isinstance(given, Mapping | None):
        raise bad_argument(argument, "expected a dict whose keys are issuers' names")
    named = [(text(name, argument), list(_each(values))) for name, values in (given or {}).items()]
    if not all(values for _, values in named):
        raise bad_argument(argument, "an issuer's list is empty")
    return [(name, value) for name, values in named for value in values]


class Verifier(Handle):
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
        builder = make(_abi.VerifierBuilder, lib.verifier_builder_new)
        for each in _each(policy):
            call(lib.verifier_builder_policy, builder, Policy._argument(each, "policy"))
        for key in _each(keys):
            call(lib.verifier_builder_key, builder, PublicKey._argument(key, "keys"))
        for name, key in _each_named(issuers, "issuers"):
            call(lib.verifier_builder_issuer, builder, *name, PublicKey._argument(key, "issuers"))
        for name, each in _each_named(issuer_policies, "issuer_policies"):
            call(
                lib.verifier_builder_issuer_policy, builder, *name, Policy._argument(each, "issuer_policies")
            )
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

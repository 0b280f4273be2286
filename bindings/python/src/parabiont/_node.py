"""A named node that survives restarts."""

from typing import Self

from . import _abi
from ._abi import lib
from ._arguments import options
from ._calls import Handle, call, fetch, make, parse
from ._issuer import Issuer
from ._keys import PrivateKey, identity_argument
from ._policy import Policy
from ._results import Reattestation, Restart, Start
from ._store import Store


class Node(Handle):
    """One run of a named node. One process holds a name at a time.

    Only `close`, or the end of its `with` block, ends a run gracefully. Leaving it to the garbage collector
    or the interpreter's exit counts as a crash, and the next start reseeds.
    """

    @staticmethod
    def plan(store: Store, name: str, identity: PrivateKey | None = None) -> Restart:
        """Says what a start would choose now, and uses nothing up."""
        chosen = options(name=name)
        return parse(
            Restart,
            fetch(lib.node_plan, Store._argument(store, "store"), identity_argument(identity), *chosen),
        )

    @classmethod
    def start(cls, store: Store, name: str, identity: PrivateKey | None = None) -> Self:
        """Takes the name, chooses between resume and reseed, and records that. `identity` is the account key."""
        chosen = options(name=name)
        return cls._of(
            make(
                _abi.Node,
                lib.node_start,
                Store._argument(store, "store"),
                identity_argument(identity),
                *chosen,
            )
        )

    @property
    def started(self) -> Start:
        """The receipt of this run's start."""
        return parse(Start, fetch(lib.node_started, self._pointer))

    def attest(self, seconds: int | None = None) -> Reattestation:
        """Attests this runtime for every surviving relationship: for an hour by default, a day at most."""
        return parse(Reattestation, fetch(lib.node_attest, self._pointer, *options(seconds=seconds)))

    def issuer(self, policy: Policy, relationship_id: str) -> Issuer:
        """An issuer that packs with the account key, and seals its parcels as this runtime."""
        inputs = Policy._argument(policy, "policy"), *options(relationship_id=relationship_id)
        return Issuer._of(make(_abi.Issuer, lib.node_issuer, self._pointer, *inputs))

    def close(self) -> None:
        """Records a graceful close and gives up the name. If that fails, the node stays open."""
        if (pointer := self._owned) is not None:
            call(lib.node_close, pointer)
        super().close()

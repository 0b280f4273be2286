"""A receiver's memory, and the changes to it that need no key."""

from . import _prototypes
from ._abi import lib
from ._arguments import StrPath, text
from ._calls import make
from ._operations import StoreOperations
from ._types import Revocation


class Store(StoreOperations, owns=_prototypes.Store):
    """Bonds, closures and a hash-linked history. Processes can share one, also across a fork.

    A call that has returned is synced to disk.
    """

    def revoke(self, bond_id: str) -> Revocation:
        """Closes a bond and its whole line for good, and erases the text. Doing it again is harmless."""
        result = make(_prototypes.Revocation, lib.store_revoke, self._pointer, *text(bond_id, "bond_id"))
        return Revocation(seen=result.seen, erasure="pending" if result.erasure_pending else "done")

    def prune_folder(self, folder: StrPath, *, dry_run: bool = False) -> int:
        """Removes expired objects and week-old junk from a delivery folder's refused/, and counts them."""
        return self._prune_folder(folder, dry_run=dry_run).removed

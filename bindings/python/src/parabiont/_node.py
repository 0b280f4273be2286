"""A named node that survives restarts."""

from . import _prototypes
from ._operations import NodeOperations


class Node(NodeOperations, owns=_prototypes.Node):
    """One run of a named node. One process holds a name at a time.

    Only `close`, or the end of its `with` block, ends a run gracefully. Leaving it to the garbage collector
    or the interpreter's exit counts as a crash, and the next start reseeds.
    """

    def close(self) -> None:
        """Records a graceful close and gives up the name. If that fails, the node stays open."""
        if (owned := self._owned) is not None:
            # Through a handle of its own, since another thread may be closing this one too.
            self._of(owned)._close()
        super().close()

"""Hand reviewed, signed context from one AI agent to another.

Each agent has a `Home`: a folder that `Home.init` makes, and whose card its peers `trust`.

    planner, builder = Home.open("planner"), Home.open("builder")
    planner.share(Path("HANDOFF.md"), to="builder", approve=ask)  # ask(draft) returns the ids that may travel
    with planner.keep_fresh():
        prompt = builder.context().text  # before each model call; "" when nothing is live
    planner.withdraw("handoff")

The parts that a home is made of can be used alone.

To verify: `Policy.load`, `PublicKey.load`, `Verifier.verify`.
To pack: `approve`, `Issuer.pack`.
To keep and revoke: `Store.open`, `Receiver.accept`, `Receiver.read`, `Store.revoke`.
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _abi, _prototypes
from ._arguments import Document as Document
from ._candidate import Candidate as Candidate
from ._candidate import Notes as Notes
from ._capsule import Capsule as Capsule
from ._errors import Absent as Absent
from ._errors import Error as Error
from ._errors import Invalid as Invalid
from ._errors import Refused as Refused
from ._errors import Unknown as Unknown
from ._home import Home as Home
from ._node import Node as Node
from ._operations import *
from ._page import Page as Page
from ._page import Refusals as Refusals
from ._receiver import Handover as Handover
from ._receiver import Receiver as Receiver
from ._store import Store as Store
from ._surface import Surface as Surface
from ._types import *
from ._verifier import Verifier as Verifier

__version__: str = _abi.lib.version().decode()
"""The release of the library that is loaded."""

_FEATURES = {"store": _prototypes.FEATURE_STORE, "postgres": _prototypes.FEATURE_POSTGRES}
features = frozenset(name for name, bit in _FEATURES.items() if _abi.lib.features() & bit)
"""Which of "store" and "postgres" the library that is loaded has."""

# This is for `help`. A type checker cannot read it, and follows the imports instead.
if not _TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_")]

"""Carry signed objects between agents over A2A 1.0 and 0.3. It needs the extra `a2a`."""

try:
    from ._sender import Delivery, send
    from ._server import create_app
except ModuleNotFoundError as missing:
    missing.add_note("parabiont.a2a needs its extra: pip install 'parabiont[a2a]'")
    raise
from ._wire import EXTENSION

__all__ = ["EXTENSION", "Delivery", "create_app", "send"]

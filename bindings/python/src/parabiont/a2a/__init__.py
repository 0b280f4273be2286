"""Carry signed objects between agents over A2A 1.0 and 0.3. It needs the extra `a2a`."""

from .._command import importing_extra as _importing_extra
from ._wire import EXTENSION

with _importing_extra("a2a"):
    from ._courier import keep_delivering
    from ._replies import Delivery
    from ._sender import send
    from ._server import create_app

__all__ = ["EXTENSION", "Delivery", "create_app", "keep_delivering", "send"]

"""Give a model its context over MCP, and let it propose and withdraw notes. It needs the extra `mcp`."""

from .._command import importing_extra as _importing_extra

with _importing_extra("mcp"):
    from ._server import create_server

__all__ = ["create_server"]

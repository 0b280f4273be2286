"""Serve a bond to a model over MCP. It needs the extra `mcp`."""

try:
    from ._server import create_server
except ModuleNotFoundError as missing:
    missing.add_note("parabiont.mcp needs its extra: pip install 'parabiont[mcp]'")
    raise

__all__ = ["create_server"]

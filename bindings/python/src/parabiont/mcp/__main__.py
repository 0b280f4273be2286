"""Serves the context tools over MCP, on standard input and output."""

from .. import Absent, Receiver
from .._command import exiting_as_the_command_does
from .._flags import home_or_receiver, server_parser
from ._pages import PAGE_BYTES
from ._server import create_server


def main() -> None:
    parser = server_parser("mcp", __doc__)
    add = parser.add_argument
    add("--bond-id", help="Without a home, serve only this bond's line")
    add("--max-bytes", type=int, metavar="N", help=f"The size of a page; {PAGE_BYTES} by default")
    flags = parser.parse_args()
    source = home_or_receiver(flags)
    if isinstance(source, Receiver):
        _check_store(source)
    create_server(source, flags.bond_id, max_bytes=flags.max_bytes).run()


def _check_store(receiver: Receiver) -> None:
    """A mistyped path would otherwise look, to the model, like a store to which nothing has come."""
    try:
        receiver.store().bonds(limit=1)
    except Absent as absent:
        raise Absent(absent.reason, f"{absent.message}; if it is yet to be made, add --create") from None


if __name__ == "__main__":
    with exiting_as_the_command_does():
        main()

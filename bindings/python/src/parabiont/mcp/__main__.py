"""Serves the MCP tool context_read on standard input and output."""

from .._flags import exiting_as_the_command_does, receiver_of, receiver_parser
from ._server import create_server


def main() -> None:
    parser = receiver_parser("parabiont.mcp", __doc__)
    parser.add_argument("--bond-id", help="serve the latest of this bond's line, not the newest live bond")
    parser.add_argument(
        "--max-bytes", type=int, metavar="N", help="leave out the last items to fit this size"
    )
    flags = parser.parse_args()
    create_server(receiver_of(flags), flags.bond_id, max_bytes=flags.max_bytes).run()


if __name__ == "__main__":
    with exiting_as_the_command_does():
        main()

"""Serves an A2A agent that accepts signed context into a store."""

import ipaddress
import logging
import socket

import uvicorn

from .._errors import bad_argument
from .._flags import exiting_as_the_command_does, receiver_of, receiver_parser
from ._server import MAX_BODY_BYTES, create_app
from ._wire import PORT


def main() -> None:
    parser = receiver_parser("parabiont.a2a", __doc__)
    add = parser.add_argument
    add("--port", type=int, default=PORT, help="%(default)s by default; 0 takes a free one")
    add(
        "--host",
        type=ipaddress.ip_address,
        default="127.0.0.1",
        help="the IP address to bind; loopback by default",
    )
    add("--url", help="where senders reach it, if not at that address and port")
    add("--max-body-bytes", type=int, default=MAX_BODY_BYTES, metavar="N", help="%(default)s by default")
    flags = parser.parse_args()
    if flags.host.is_unspecified and not flags.url:
        parser.error(f"--host {flags.host} needs --url, to tell its own Host from a foreign one")

    receiver = receiver_of(flags)
    family, host = (
        (socket.AF_INET6, f"[{flags.host}]") if flags.host.version == 6 else (socket.AF_INET, flags.host)
    )
    try:
        listener = socket.create_server((str(flags.host), flags.port), family=family)
    except (OSError, OverflowError) as cause:
        raise bad_argument("--host and --port", str(cause)) from None
    # Accepted sockets inherit this. Without it each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = flags.url or f"http://{host}:{listener.getsockname()[1]}/"
    app = create_app(receiver, url=url, max_body_bytes=flags.max_body_bytes)

    logging.basicConfig(format="%(message)s")
    logging.getLogger("parabiont.a2a").setLevel(logging.INFO)
    print(f"Listening at {url}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    with exiting_as_the_command_does():
        main()

"""Serves an A2A agent that accepts signed context. With a home, it also delivers what waits for a URL."""

import ipaddress
import logging
import socket
from argparse import Namespace
from urllib.parse import urlsplit

from .. import Home
from .._command import exiting_as_the_command_does, importing_extra
from .._errors import bad_argument
from .._flags import home_or_receiver, server_parser
from ._server import LOOPBACK, MAX_BODY_BYTES, create_app
from ._wire import PORT

with importing_extra("a2a"):
    import uvicorn


def main() -> None:
    flags = _parse()
    receiver = home_or_receiver(flags, make_folder=True)
    if isinstance(receiver, Home):
        _take_defaults_from(receiver.status().address, flags)
    if flags.host.is_unspecified and not flags.url:
        raise bad_argument(f"--host {flags.host}", "it needs --url, to tell its own Host from a foreign one")

    listener = _listen(flags.host, PORT if flags.port is None else flags.port)
    host = f"[{flags.host}]" if flags.host.version == 6 else flags.host
    url = flags.url or f"http://{host}:{listener.getsockname()[1]}/"
    app = create_app(receiver, url=url, max_body_bytes=flags.max_body_bytes)

    logging.basicConfig(format="%(message)s")
    logging.getLogger("parabiont").setLevel(logging.INFO)
    print(f"Listening at {url}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _parse() -> Namespace:
    parser = server_parser("serve", __doc__)
    add = parser.add_argument
    add("--port", type=int, help=f"That of the home's http:// address, or {PORT}; 0 takes a free one")
    add("--host", type=ipaddress.ip_address, default="127.0.0.1", help="The IP address; loopback by default")
    add("--url", help="Where senders reach it, if not at the home's address, or at that host and port")
    add("--max-body-bytes", type=int, default=MAX_BODY_BYTES, metavar="N", help="%(default)s by default")
    add("--opa", metavar="PATH", help="Accepted, and not needed: the library applies the policy itself")
    return parser.parse_args()


def _take_defaults_from(home_address: str, flags: Namespace) -> None:
    """A home whose card gives a URL is served there."""
    if not home_address.lower().startswith(("http://", "https://")):
        return
    try:
        address = urlsplit(home_address)
        port = address.port if address.scheme == "http" else None
    except ValueError as cause:
        raise bad_argument("the home's address", str(cause)) from None
    if flags.port is None or address.hostname not in LOOPBACK:
        flags.url = flags.url or home_address
    if flags.port is None:
        flags.port = port


def _listen(host: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if host.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(host), port), family=family)
    except (OSError, OverflowError) as cause:
        raise bad_argument("--host and --port", str(cause)) from None
    # Accepted sockets inherit this. Without it each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


if __name__ == "__main__":
    with exiting_as_the_command_does():
        main()

"""Sends a signed object to an A2A agent, and prints the answer as JSON."""

import asyncio
import json
import sys
from argparse import ArgumentParser
from pathlib import Path

from .._command import exiting_as_the_command_does
from .._errors import Invalid
from ._sender import send
from ._wire import PORT


def main() -> None:
    parser = ArgumentParser("parabiont send", description=__doc__)
    add = parser.add_argument
    add("file", metavar="FILE", help="An envelope, parcel or notice; - is standard input")
    add("--url", default=f"http://127.0.0.1:{PORT}/", help="The agent; %(default)s by default")
    add("--follow-card", action="store_true", help="Post to another scheme, host or port if its card says so")
    add("--home", metavar="DIR", help="Accepted, and not needed")
    flags = parser.parse_args()

    delivery = asyncio.run(send(_read(flags.file), flags.url, follow_card=flags.follow_card))
    answer = {"accepted": not delivery.replay, **delivery._asdict()}
    answer["receipt"] = delivery.receipt and delivery.receipt.decode()
    print(json.dumps({name: value for name, value in answer.items() if value is not None}))


def _read(file: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as cause:
        raise Invalid("file-unusable", f"{file}: {cause.strerror}") from None


if __name__ == "__main__":
    with exiting_as_the_command_does():
        main()

"""The flags of `parabiont accept`, for the servers that run as modules."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Absent, Error, Invalid, Refused, Unknown
from ._operations import RECEIVER_FLAGS
from ._receiver import Receiver

_EXIT_CODES = {Refused: 1, Invalid: 2, Absent: 3, Unknown: 4}


def receiver_parser(module: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"python -m {module}", description=description)
    for name, settings in RECEIVER_FLAGS.items():
        parser.add_argument("--" + name.replace("_", "-"), **settings)
    return parser


@contextmanager
def exiting_as_the_command_does() -> Iterator[None]:
    try:
        yield
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(_EXIT_CODES[type(error)])
    except KeyboardInterrupt:
        sys.exit(130)


def receiver_of(flags: Namespace) -> Receiver:
    """The receiver that the flags describe. Its store need not exist yet."""
    return Receiver._from_flags(**{name: getattr(flags, name) for name in RECEIVER_FLAGS})

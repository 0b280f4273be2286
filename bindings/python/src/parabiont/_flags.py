"""The flags of `parabiont accept`, for the servers that run as modules."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ._errors import Absent, Error, Invalid, Refused, Unknown
from ._keys import PrivateKey, PublicKey
from ._policy import Policy
from ._receiver import Receiver
from ._store import Store
from ._verifier import Verifier

T = TypeVar("T")

_EXIT_CODES = {Refused: 1, Invalid: 2, Absent: 3, Unknown: 4}


def receiver_parser(module: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"python -m {module}", description=description)
    add = parser.add_argument
    add(
        "--policy",
        action="append",
        required=True,
        metavar="[ISSUER=]FILE",
        help="the receiver's policy; repeatable. An issuer that is given its own may use no other",
    )
    add(
        "--public-key",
        action="append",
        required=True,
        metavar="[ISSUER=]FILE",
        help="a trusted key; repeatable",
    )
    add("--store", required=True, help="a SQLite file, or a postgres:// URL")
    add("--create", action="store_true", help="make the store now; otherwise only a valid first capsule does")
    add("--identity", metavar="FILE", help="this side's own private key, which signs receipts")
    add(
        "--require-receipts",
        action="store_true",
        help="refuse to read a bond until its decision has a receipt",
    )
    add("--leeway", type=int, default=0, metavar="SECONDS", help="let the sender's clock run this far ahead")
    add("--now", type=int, metavar="TIME", help="go by this Unix time instead of the clock")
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
    policies, issuer_policies = _by_issuer(flags.policy, Policy.load)
    keys, issuers = _by_issuer(flags.public_key, PublicKey.load)
    verifier = Verifier(
        policies, keys, issuers=issuers, issuer_policies=issuer_policies, leeway=flags.leeway, clock=flags.now
    )
    identity = None if flags.identity is None else PrivateKey.load(flags.identity)
    try:
        store = Store.open(flags.store, create=flags.create)
    except Absent:
        store = Store.on_demand(flags.store)
    return Receiver(
        verifier,
        store if flags.now is None else store.at(flags.now),
        identity=identity,
        require_receipts=flags.require_receipts,
    )


def _by_issuer(arguments: list[str], load: Callable[[str], T]) -> tuple[list[T], dict[str, list[T]]]:
    """Loads each [ISSUER=]FILE. A name has no slash, so ./a=b.pem is a file."""
    unnamed: list[T] = []
    named: dict[str, list[T]] = {}
    for argument in arguments:
        name, has_name, file = argument.partition("=")
        if has_name and "/" not in name:
            named.setdefault(name, []).append(load(file))
        else:
            unnamed.append(load(argument))
    return unnamed, named

"""The flags of `parabiont accept`, for the servers that run as modules."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ._arguments import Document
from ._errors import Absent, Error, Invalid, Refused, Unknown
from ._keys import PrivateKey, PublicKey
from ._policy import Policy
from ._receiver import Receiver
from ._results import Decision
from ._store import Store
from ._verifier import Verifier

_EXIT_CODES = {Refused: 1, Invalid: 2, Absent: 3, Unknown: 4}


def receiver_parser(module: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"python -m {module}", description=description)
    add = parser.add_argument
    add("--policy", action="append", required=True, metavar="FILE", help="the receiver's policy; repeatable")
    add(
        "--public-key",
        action="append",
        required=True,
        metavar="[ISSUER=]FILE",
        help="a trusted key; repeatable",
    )
    add("--store", required=True, help="a SQLite file, or a postgres:// URL")
    add("--create", action="store_true", help="make the store now; otherwise only a capsule's arrival does")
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


class Configured:
    """The receiver that the flags describe. Its store need not exist yet."""

    def __init__(self, flags: Namespace) -> None:
        self._flags = flags
        self._verifier = _verifier(flags)
        self._identity = None if flags.identity is None else PrivateKey.load(flags.identity)
        self._receiver: Receiver | None = None
        with suppress(Absent):
            self.receiver(create=flags.create)

    def receiver(self, *, create: bool = False) -> Receiver:
        if self._receiver is None:
            store = Store.open(self._flags.store, create=create)
            self._receiver = Receiver(
                self._verifier,
                store if self._flags.now is None else store.at(self._flags.now),
                identity=self._identity,
                require_receipts=self._flags.require_receipts,
            )
        return self._receiver

    def accept(self, object: Document) -> Decision:
        """Only a good capsule makes the store, so that a mistyped path cannot swallow a notice."""
        try:
            receiver = self.receiver()
        except Absent as absent:
            try:
                self._verifier.verify(object)
            except Refused as refusal:
                raise (absent if refusal.reason == "object-schema" else refusal) from None
            receiver = self.receiver(create=True)
        return receiver.accept(object)


def _verifier(flags: Namespace) -> Verifier:
    keys: list[PublicKey] = []
    issuers: dict[str, list[PublicKey]] = {}
    for argument in flags.public_key:
        name, named, file = argument.partition("=")
        # A name has no slash, so ./a=b.pem is a file.
        if named and "/" not in name:
            issuers.setdefault(name, []).append(PublicKey.load(file))
        else:
            keys.append(PublicKey.load(argument))
    return Verifier(
        map(Policy.load, flags.policy), keys, issuers=issuers, leeway=flags.leeway, clock=flags.now
    )

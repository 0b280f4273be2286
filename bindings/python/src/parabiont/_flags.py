"""What the servers take their trust from: a home, or the flags of `parabiont accept`."""

import os
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ._errors import Invalid, bad_argument
from ._home import Home
from ._operations import RECEIVER_FLAGS
from ._receiver import Receiver

_REQUIRED = [name for name, settings in RECEIVER_FLAGS.items() if settings.get("required")]
# A URL or libpq's keywords, as against the path of a file.
_POSTGRESQL = re.compile(r"postgres(ql)?://|[^/.]*=")


def server_parser(command: str, description: str | None) -> ArgumentParser:
    parser = ArgumentParser(f"parabiont {command}", description=description)
    parser.add_argument("--home", metavar="DIR", help="The agent's home; PARABIONT_HOME by default")
    group = parser.add_argument_group("without a home")
    for name, settings in RECEIVER_FLAGS.items():
        group.add_argument(_spelled(name), **settings).required = False
    return parser


def home_or_receiver(flags: Namespace, *, make_folder: bool = False) -> Home | Receiver:
    """Opens what the flags describe. With `make_folder`, a receiver's store gets its folder if it has none."""
    given = [name for name in RECEIVER_FLAGS if _is_given(getattr(flags, name)) and name != "now"]
    folder = flags.home
    if folder is None and not set(given) & set(_REQUIRED):
        folder = os.environ.get("PARABIONT_HOME") or None
    if folder is None:
        return _receiver(flags, make_folder)
    if given:
        raise bad_argument(_spelled(given[0]), "a home has its own policy, keys and store; leave one out")
    home = Home.open(os.path.expanduser(folder))
    home.policy()  # A broken policy.yaml fails now, not at the first call.
    return home if flags.now is None else home.at(flags.now)


def _receiver(flags: Namespace, make_folder: bool) -> Receiver:
    if missing := [_spelled(name) for name in _REQUIRED if getattr(flags, name) is None]:
        raise bad_argument(", ".join(missing), "needed, unless there is --home DIR or PARABIONT_HOME")
    # An MCP host starts its servers with no shell, so nothing has expanded a "~".
    store = os.path.expanduser(flags.store)
    paths = {
        "policy": [_expand_after_issuer(each) for each in flags.policy],
        "public_key": [_expand_after_issuer(each) for each in flags.public_key],
        "identity": flags.identity and os.path.expanduser(flags.identity),
        "store": store,
    }
    if make_folder and not _POSTGRESQL.match(store):
        try:
            Path(store).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as cause:
            raise Invalid("file-unusable", f"the store's folder cannot be made: {cause}") from None
    return Receiver._from_flags(**{name: getattr(flags, name) for name in RECEIVER_FLAGS} | paths)


def _expand_after_issuer(argument: str) -> str:
    """Expands the file of `[ISSUER=]FILE`. A name has no slash."""
    issuer, equals, file = argument.partition("=")
    if equals and "/" not in issuer:
        return f"{issuer}={os.path.expanduser(file)}"
    return os.path.expanduser(argument)


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _spelled(name: str) -> str:
    return "--" + name.replace("_", "-")

"""How the modules that run as commands end: with the messages and exit codes of `parabiont`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Absent, Error, Invalid, Refused, Unknown

_EXIT_CODES = {Refused: 1, Invalid: 2, Absent: 3, Unknown: 4}


@contextmanager
def exiting_as_the_command_does() -> Iterator[None]:
    try:
        yield
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(_EXIT_CODES[type(error)])
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def importing_extra(extra: str) -> Iterator[None]:
    """Says what to install if an import fails: in a note for a program, and in one line for a command."""
    package = f"parabiont.{extra}"
    try:
        yield
    except ImportError as missing:
        advice = f"{package} needs its extra: pip install 'parabiont[{extra}]'"
        if not _module_being_run().startswith(package):
            missing.add_note(advice)
            raise
        with exiting_as_the_command_does():
            raise Invalid("not-built", f"{advice} ({missing}, in {sys.executable})") from None


def _module_being_run() -> str:
    """What follows `python -m`. Its package is imported first, with "-m" as `argv[0]`."""
    if sys.argv[:1] == ["-m"]:
        return sys.orig_argv[-len(sys.argv)]
    return getattr(sys.modules["__main__"].__spec__, "name", "")

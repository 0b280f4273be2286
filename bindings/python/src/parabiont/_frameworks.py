"""What the modules for agent frameworks share. `Run` is what a framework says about the present run."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeAlias, TypeVar

from ._errors import Invalid, Refused, bad_argument
from ._home import Home

Run = TypeVar("Run")

HomeChoice: TypeAlias = Home | Callable[[Run], Home]
"""A home, or a function that gives the one for a run."""

PeerChoice: TypeAlias = str | Iterable[str] | Callable[[Run], str | Iterable[str]]
"""Names of peers, or a function that gives those for a run."""

TOOL_NAME = "context_propose"
TOOL_DESCRIPTION = (
    "Propose notes for another agent. This only makes a draft, and returns its id: nothing is sent until a "
    "person approves it. `notes` is Markdown, with a heading for each point. `name` is a short lower-case "
    "name such as release-plan. Notes under a name that is in use replace all of the earlier ones."
)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """For a framework's imports, so that a failure says what to install."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f'{error}. Install the extra: pip install "parabiont[{extra}]"') from error


class Reader(Generic[Run]):
    """Reads the context for one model call. It keeps no text between calls."""

    def __init__(
        self,
        home: HomeChoice[Run],
        senders: PeerChoice[Run] | None,
        max_bytes: int | None,
        consumer: str | None,
    ) -> None:
        self._home = _home_chooser(home)
        self._senders = None if senders is None else _peer_chooser("senders", senders)
        self._max_bytes = max_bytes
        self._consumer = consumer

    def read(self, run: Run) -> str:
        senders = None if self._senders is None else self._senders(run)
        return (
            self._home(run).context(senders=senders, max_bytes=self._max_bytes, consumer=self._consumer).text
        )

    async def read_async(self, run: Run) -> str:
        return await asyncio.to_thread(self.read, run)


class Proposer(Generic[Run]):
    """Makes a draft of a model's notes."""

    def __init__(self, home: HomeChoice[Run], to: PeerChoice[Run]) -> None:
        self._home = _home_chooser(home)
        self._to = _peer_chooser("to", to)

    def propose(self, run: Run, notes: str, name: str) -> str:
        """Returns the draft's id, or what the model must change. Any other failure is raised."""
        home, to = self._home(run), self._to(run)
        if not to:
            # `Home.propose` would take this for an update to whoever holds the share.
            return "No draft was made: there is nobody to share with."
        try:
            return home.propose(notes, to=to, name=name, format="markdown").id
        except (Invalid, Refused) as error:
            return f"No draft was made: {error.message}"

    async def propose_async(self, run: Run, notes: str, name: str) -> str:
        return await asyncio.to_thread(self.propose, run, notes, name)


def joined(instructions: str | None, context: str) -> str:
    """The context goes last, so that a change to it leaves the start of a cached prompt alone."""
    return f"{instructions}\n\n{context}" if instructions else context


def _home_chooser(choice: HomeChoice[Run]) -> Callable[[Run], Home]:
    if callable(choice):
        return lambda run: _checked_home(choice(run))
    home = _checked_home(choice)
    return lambda _: home


def _peer_chooser(argument: str, choice: PeerChoice[Run]) -> Callable[[Run], tuple[str, ...]]:
    if callable(choice):
        return lambda run: _checked_names(argument, choice(run))
    names = _checked_names(argument, choice)
    return lambda _: names


def _checked_home(home: object) -> Home:
    if not isinstance(home, Home):
        raise bad_argument("home", f"expected a Home, as from Home.open, not {type(home).__name__}")
    return home


def _checked_names(argument: str, names: object) -> tuple[str, ...]:
    # None must fail: to `Home.context` it means every sender, and a lookup of an unknown user often gives it.
    if not isinstance(names, Iterable):
        raise bad_argument(argument, f"expected names of peers, or [] for none, not {type(names).__name__}")
    return (names,) if isinstance(names, str) else tuple(names)

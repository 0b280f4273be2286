"""One agent's folder: sharing notes, keeping them fresh, and reading what peers have shared."""

import logging
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from . import _prototypes
from ._block import Block
from ._candidate import Notes, content_of
from ._errors import bad_argument
from ._operations import HomeOperations
from ._types import Draft, LiveContext, NotesFormat, ShareStatus

_SYNC_EVERY_SECONDS = 1.0

_log = logging.getLogger("parabiont")


class Home(HomeOperations, owns=_prototypes.Home):
    """One agent's folder, from which it shares notes and reads what its peers have shared.

    Make one with `init`, or `open` it. Threads and processes can use one at once, and it can be pickled.
    Wherever it takes several names or ids, a `str` is one of them.
    """

    def share(
        self,
        notes: Notes,
        *,
        to: str | Iterable[str] = (),
        approve: Callable[[Draft], str | Iterable[str]],
        name: str | None = None,
        for_seconds: int | None = None,
        format: NotesFormat | None = None,
        topic: str | None = None,
    ) -> tuple[ShareStatus, ...]:
        """Proposes notes, and sends the items whose ids `approve(draft)` returns. See `propose` for the rest.

        Sharing under a name again is an update, and one with no item approved is a withdrawal. If `approve`
        raises, nothing is sent and the draft waits.
        """
        if not callable(approve):
            raise bad_argument(
                "approve", "expected a function that returns the ids of a draft that may travel"
            )
        draft = self.propose(notes, to=to, name=name, for_seconds=for_seconds, format=format, topic=topic)
        return self.approve(draft.id, approve(draft))

    def propose(
        self,
        notes: Notes,
        *,
        to: str | Iterable[str] = (),
        name: str | None = None,
        for_seconds: int | None = None,
        format: NotesFormat | None = None,
        topic: str | None = None,
    ) -> Draft:
        """Makes a draft, with its secrets masked. Nothing is sent until it is approved.

        - `notes`: A `Path` is a file. A `str`, list or dict is the notes themselves, which need a `name`.
        - `to`: The peers to share with. An update also goes to every peer that holds the share.
        - `name`: What to call the share. A file's is by default its stem, in lower case.
        - `for_seconds`: How long the approval lasts: 30 days at most. By default 8 hours, or as long as the
          last one did.
        - `format`: How the notes are written. By default a file's extension says.
        - `topic`: The topic of the items that name none; `notes` by default.
        """
        to = _several(to)
        if isinstance(notes, os.PathLike):
            return self._propose_file(
                notes, to=to, name=name, for_seconds=for_seconds, format=format, topic=topic
            )
        return self._propose_notes(
            content_of(notes), to=to, name=name, for_seconds=for_seconds, format=format, topic=topic
        )

    def approve(self, draft_id: str, ids: str | Iterable[str]) -> tuple[ShareStatus, ...]:
        """Sends these items of a draft, in place of all that its share had. With none, it withdraws the share."""
        if not isinstance(ids, Iterable):
            raise bad_argument(
                "ids", f"expected the ids of the items that may travel, not {type(ids).__name__}"
            )
        return self._approve(draft_id, _several(ids))

    def context(
        self,
        *,
        senders: str | Iterable[str] | None = None,
        lines: str | Iterable[str] | None = None,
        max_bytes: int | None = None,
        consumer: str | None = None,
    ) -> LiveContext:
        """Takes the inbox, and gives every live share as one block, `text`. Call it before each model call.

        - `senders`: Only what these peers have shared. A list that is given but empty selects nothing.
        - `lines`: Only these shares, each by the `line` that `status` gives it.
        - `max_bytes`: The most that the text may take, in bytes of UTF-8. Each share gets a fair part.
        - `consumer`: Who gets it, for the history; the home's name by default.
        """
        senders = None if senders is None else _several(senders)
        lines = None if lines is None else _several(lines)
        return self._context(senders=senders, lines=lines, max_bytes=max_bytes, consumer=consumer)

    def keep_fresh(self) -> Block[Self]:
        """For a `with` or `async with` block, during which a thread calls `sync` at once and then every second.

        A failure does not stop it. It is shown by `status`, and logged to the logger "parabiont" when it
        differs from the last. Leaving the block waits for a sync that has begun, and withdraws nothing.
        """
        return Block(self._syncing())

    @contextmanager
    def _syncing(self) -> Iterator[Self]:
        self._check_open()
        stop = threading.Event()
        thread = threading.Thread(
            target=self._sync_until, args=[stop], name=f"parabiont {self.name}", daemon=True
        )
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    def _sync_until(self, stop: threading.Event) -> None:
        problem = None
        while True:
            try:
                self.sync()
            except Exception as error:  # noqa: BLE001 - Every share would lapse if this thread ended.
                if str(error) != problem:
                    _log.warning("the home %s could not sync: %s", self.name, error)
                problem = str(error)
            else:
                if problem is not None:
                    _log.info("the home %s syncs again", self.name)
                problem = None
            if stop.wait(_SYNC_EVERY_SECONDS):
                return

    def _check_open(self) -> None:
        if self._owned is None:
            raise bad_argument("Home", "it is closed")

    def __reduce__(self) -> tuple[Any, ...]:  # type: ignore[override]
        self._check_open()
        return _reopen, (type(self), self.path, self.now)

    def __repr__(self) -> str:
        if self._owned is None:
            return "<Home, closed>"
        clock = "" if self.now is None else f", at {self.now}"
        return f"<Home {self.name} in {self.path!r}{clock}>"


def _several(given: str | Iterable[str]) -> Iterable[str]:
    return [given] if isinstance(given, str) else given


def _reopen(kind: type[Home], path: str, now: int | None) -> Home:
    home = kind.open(path)
    return home if now is None else home.at(now)

"""Cutting blocks of context into pages. Nothing is kept between calls, so no page can hold withdrawn text."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from .. import Policy, Refused

# Hosts cut a result at about 25,000 tokens, and no token is shorter than a byte.
PAGE_BYTES = 24_000

_CHANGED = "The context has changed. Disregard the earlier pages; this is page 1 again.\n"
_MORE = 'Page {} of {}. For the next, repeat the call with cursor "{}".\n'
_LAST = "Page {0} of {0}, the last.\n"
_VERSION_DIGITS = 12
_NOTES_BYTES = len(_CHANGED + _MORE.format(999_999, 999_999, "999999-" + "0" * _VERSION_DIGITS))
_QUOTE = "| "
# A line is broken, rather than moved to the next page, if so many bytes would be left empty.
_ROOM_WORTH_FILLING = 200


class Passage(NamedTuple):
    """Lines of text, and the frame that goes around them on each page that has any."""

    lines: Sequence[str]
    opening: str = ""
    closing: str = ""
    key: str = ""
    """What it is the text of."""

    @classmethod
    def of_block(cls, block: str, key: str = "") -> Self:
        """Takes a rendered block apart. Its opening ends at the first empty line."""
        opening, _, rest = block.partition("\n\n")
        *lines, closing, _ = rest.split("\n")
        return cls(["", *lines], opening + "\n", closing + "\n", key)

    def __str__(self) -> str:
        return self.opening + "".join(line + "\n" for line in self.lines) + self.closing


class Page(NamedTuple):
    text: str
    keys: frozenset[str]
    """Those of the passages that are on it."""


def page_size(policies: Iterable[Policy], max_bytes: int | None) -> int:
    """The most that a page may take. It refuses unless each policy allows `context_read`."""
    size = PAGE_BYTES if max_bytes is None else max_bytes
    for policy in policies:
        policy.check_tool("context_read", bytes=0)
        size = min(size, *(it.max_bytes for it in policy.tools if it.allow and it.name == "context_read"))
    return size


def page_of(passages: Sequence[Passage], size: int, cursor: str | None) -> Page:
    """The page that a cursor names, or the first if the text is not the one that the cursor came from."""
    whole = "".join(map(str, passages))
    if not cursor and _bytes(whole) <= size:
        return Page(whole, frozenset(passage.key for passage in passages))

    cutter = _Cutter(size - _NOTES_BYTES)
    for passage in passages:
        cutter.add(passage)
    pages, version = cutter.finish(), _version(passages, size)
    cursors = [f"{number}-{version}" for number in range(1, len(pages) + 1)]
    index = cursors.index(cursor) if cursor in cursors else 0
    before = _CHANGED if cursor and cursor not in cursors else ""
    is_last = index + 1 == len(pages)
    after = _LAST.format(len(pages)) if is_last else _MORE.format(index + 1, len(pages), cursors[index + 1])
    return pages[index]._replace(text=before + pages[index].text + after)


def _version(passages: Sequence[Passage], size: int) -> str:
    """Changes with the text and with where it is cut, and not with a renewal."""
    basis = size, [(passage.key, _bytes(passage.opening), passage.lines) for passage in passages]
    return hashlib.sha256(repr(basis).encode()).hexdigest()[:_VERSION_DIGITS]


class _Cutter:
    """Fills pages line by line. A page that begins within an item says again whose it is, and which."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pages: list[Page] = []
        self._text: list[str] = []
        self._keys: set[str] = set()
        self._room = size

    def add(self, passage: Passage) -> None:
        sender = item = ""
        is_open = False
        for line in passage.lines:
            if line.startswith("from: "):
                sender = item = ""
            elif line.startswith("["):
                item = ""
            rest: str | None = line
            while rest is not None:
                opening = "" if is_open else passage.opening + sender + item
                frame = 0 if is_open else _bytes(opening + passage.closing)
                if cut := _cut(rest, self._room - frame, may_wait=bool(self._text)):
                    piece, rest = cut
                    self._text += opening, piece, "\n"
                    self._room -= frame + _bytes(piece) + 1
                    self._keys.add(passage.key)
                    is_open = True
                else:
                    self._turn(passage.closing if is_open else "")
                    is_open = False
            if line.startswith("from: "):
                sender = f"\n{line}\n"
            elif line.startswith("["):
                item = f"\n{line}, continued\n"
        if is_open:
            self._text.append(passage.closing)

    def finish(self) -> list[Page]:
        self._turn("")
        return self._pages

    def _turn(self, closing: str) -> None:
        if not self._text:
            fix = "raise --max-bytes, or the max_bytes of the policy's context_read"
            raise Refused("over-budget", f"a page has no room for text; {fix}")
        self._pages.append(Page("".join(self._text) + closing, frozenset(self._keys)))
        self._text, self._keys, self._room = [], set(), self._size


def _cut(line: str, room: int, *, may_wait: bool) -> tuple[str, str | None] | None:
    """What of a line goes in the room, and what is left of it. None if it should wait for the next page."""
    data = line.encode()
    if len(data) < room:
        return line, None
    if not line.startswith(_QUOTE) or (may_wait and room < _ROOM_WORTH_FILLING):
        return None
    piece = data[: max(room - 1, 0)].decode(errors="ignore")
    return (piece, _QUOTE + line[len(piece) :]) if len(piece) > len(_QUOTE) else None


def _bytes(text: str) -> int:
    return len(text.encode())

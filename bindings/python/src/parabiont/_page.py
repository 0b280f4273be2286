"""Lists, whole or a page at a time."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

from ._results import decode

T = TypeVar("T")


class Page(Generic[T]):
    """Part of a list: its `items`, and what to give as `after` for the `next` part.

    Iterating gives the whole list, fetched as it is needed. If the call had a `limit`, it gives this page.
    """

    def __init__(
        self, kind: type[T], result: dict[str, Any], more: Callable[[str], "Page[T]"] | None = None
    ) -> None:
        self._result = result
        self._items = tuple(decode(kind, item) for item in result["items"])
        self._more = more

    @property
    def items(self) -> tuple[T, ...]:
        """The entries of this page."""
        return self._items

    @property
    def next(self) -> str | None:
        """What to give as `after` to go on; None at the end of the list."""
        cursor: str | None = self._result["next"]
        return cursor

    def __iter__(self) -> Iterator[T]:
        page = self
        yield from page.items
        while page._more and page.next is not None:
            page = page._more(page.next)
            yield from page.items

    def __bool__(self) -> bool:
        return bool(self.items)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(items={self.items!r}, next={self.next!r})"


class Refusals(Page[dict[str, Any]]):
    """A page of the refusal log, oldest first."""

    @property
    def kept(self) -> int:
        """How many records the log holds."""
        return int(self._result["kept"])

    @property
    def dropped(self) -> int:
        """How many refusals came after it was full, and were only counted."""
        return int(self._result["dropped"])

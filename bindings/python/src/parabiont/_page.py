"""Lists, whole or a page at a time."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeVar

from ._decoding import decode

T = TypeVar("T")


class Page(Generic[T]):
    """Part of a list: its `items`, and what to give as `after` for the `next` part.

    Iterating gives the whole list, fetched as it is needed. If the call had a `limit`, it gives this page.
    """

    def __init__(
        self, items: tuple[T, ...], result: dict[str, Any], more: Callable[[str], "Page[T]"] | None = None
    ) -> None:
        self._items = items
        self._result = result
        self._more = more

    @classmethod
    def _fetch(
        cls, kind: Any, fetch: Callable[[str | None], bytes], after: str | None, limit: int | None
    ) -> Self:
        result = json.loads(fetch(after))
        items = tuple(decode(kind, item) for item in result["items"])
        return cls(items, result, None if limit else lambda after: cls._fetch(kind, fetch, after, None))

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
        """How many more there have been. The log keeps the latest 30,000."""
        return int(self._result["dropped"])

"""Context managers that wait for the disk, for both `with` and `async with`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Generic, TypeVar

T = TypeVar("T")


class Block(Generic[T]):
    """For one `with` or `async with`. The latter enters and leaves on a worker thread, so its loop goes on."""

    def __init__(
        self, manager: AbstractContextManager[T], if_skipped: Callable[[T], None] = lambda _: None
    ) -> None:
        self._manager = manager
        self._if_skipped = if_skipped

    def __enter__(self) -> T:
        return self._manager.__enter__()

    def __exit__(
        self, kind: type[BaseException] | None, cause: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._manager.__exit__(kind, cause, trace)

    async def __aenter__(self) -> T:
        entered: list[T] = []
        try:
            await _run_to_its_end(lambda: entered.append(self.__enter__()))
        except BaseException as cause:
            # The task was cancelled meanwhile, so Python will neither run the block nor leave it.
            if entered:
                await _run_to_its_end(self._skip, entered[0], cause)
            raise
        return entered[0]

    async def __aexit__(
        self, kind: type[BaseException] | None, cause: BaseException | None, trace: TracebackType | None
    ) -> None:
        await _run_to_its_end(self.__exit__, kind, cause, trace)

    def _skip(self, value: T, cause: BaseException) -> None:
        try:
            self._if_skipped(value)
        finally:
            self.__exit__(type(cause), cause, cause.__traceback__)


async def _run_to_its_end(function: Callable[..., None], *arguments: object) -> None:
    """Calls it on a worker thread. A thread cannot be cancelled, so a cancellation is raised once it is done."""
    import asyncio  # It takes longer to import than this whole package.

    future = asyncio.get_running_loop().run_in_executor(None, function, *arguments)
    cancellation = None
    while not future.done():
        try:
            await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation from future.exception()
    future.result()

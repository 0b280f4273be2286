"""Carrying what waits in a home to the peers that have a URL."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import httpx

from .. import Error, Home, Outgoing, Refused
from ._sender import TIMEOUT_SECONDS, send

_LOOK_EVERY_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 8
# The peer has something newer, or has closed the line. With "replay", which `send` returns, it has this.
_NOTHING_TO_DELIVER = ("superseded", "revoked")

_log = logging.getLogger("parabiont.a2a")


@asynccontextmanager
async def keep_delivering(home: Home, *, http_client: httpx.AsyncClient | None = None) -> AsyncIterator[None]:
    """For an `async with` block, during which the home syncs, and what waits for a URL is sent over A2A.

    A peer that is down holds up no other, and is tried again every few seconds. `status` says why.
    """
    # With a limit, connections to a peer that hangs could leave none for the others.
    limits = httpx.Limits(max_connections=None)
    async with (
        nullcontext(http_client) if http_client else httpx.AsyncClient(timeout=None, limits=limits) as http,
        home.keep_fresh(),
    ):
        task = asyncio.create_task(_Courier(home, http).run())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])


class _Courier:
    def __init__(self, home: Home, http: httpx.AsyncClient) -> None:
        self._home = home
        self._http = http
        # By id, the latest try of each thing that waits. Its result is how many have failed in a row.
        self._tries: dict[str, asyncio.Task[int]] = {}
        self._problem: str | None = None

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                waiting = await self._waiting()
                # What has been withdrawn or replaced must not go on trying to arrive.
                for id in self._tries.keys() - {each.id for each in waiting}:
                    self._tries.pop(id).cancel()
                for each in waiting:
                    last = self._tries.get(each.id)
                    if last is None or last.done():
                        self._tries[each.id] = group.create_task(
                            self._try(each, last.result() if last else 0)
                        )
                await asyncio.sleep(_LOOK_EVERY_SECONDS)

    async def _waiting(self) -> tuple[Outgoing, ...]:
        try:
            waiting = await asyncio.to_thread(self._home.outgoing)
        except Error as error:
            if str(error) != self._problem:
                _log.warning("could not tell what waits to be delivered: %s", error)
            self._problem = str(error)
            return ()
        self._problem = None
        return waiting

    async def _try(self, outgoing: Outgoing, failures: int) -> int:
        # Each is sent even if one has been taken, since the copy under the newest key lasts longest.
        problems = [await self._send(object, outgoing) for object in outgoing.objects]
        problem = problems[-1] if all(problems) else None
        if problem is None:
            _log.info("delivered to %s", outgoing.peer)
        elif failures == 0:
            _log.warning("could not deliver to %s, and will try again: %s", outgoing.peer, problem)
        try:
            await asyncio.to_thread(self._home.delivered, outgoing.id, problem)
        except Error as error:
            problem = str(error)
            _log.warning("could not record a delivery to %s: %s", outgoing.peer, error)
        if problem is None:
            return 0
        await asyncio.sleep(min(failures, _LONGEST_PAUSE_SECONDS))
        return failures + 1

    async def _send(self, object: str, outgoing: Outgoing) -> str | None:
        """Gives the problem, unless the peer needs nothing more."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await send(object, outgoing.address, http_client=self._http, home_id=outgoing.home_id)
        except Refused as refusal:
            return None if refusal.reason in _NOTHING_TO_DELIVER else str(refusal)
        except Error as error:
            return str(error)
        except TimeoutError:
            return f"the agent gave no answer within {TIMEOUT_SECONDS} seconds"
        except Exception as error:  # noqa: BLE001 - One peer must not end the deliveries to every other.
            return f"sending failed with {type(error).__name__}"
        return None

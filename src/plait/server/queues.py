"""Sharing a model between requests, which it answers in batches."""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from plait.server import limits
from plait.server.limits import Busy
from plait.system import Candidate, Reader, System, Views
from plait.text.corpus import SOURCE

_BATCH_CHARACTERS = 20_000  # past this a batch is no faster, and its first request waits longer
_TURN = 200  # sentences of a file at a time
_PATIENCE = 0.01  # the most seconds that a batch waits to fill


class _Request(NamedTuple):
    job: tuple[Callable[..., list[Any]], tuple[Hashable, ...]]  # a function and its options
    texts: Sequence[str]
    size: int
    answer: asyncio.Future[list[Any]]


class Queue:
    """Work for one thread. Requests for the same job that wait together become one call."""

    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "plait-queue")
        self._waiting: list[_Request] = []
        self._characters = 0
        self._runner: asyncio.Task[None] | None = None
        self._expected, self._due, self._all_here = 0, 0.0, asyncio.Event()

    async def ask[Result](
        self, work: Callable[..., list[Result]], texts: Sequence[str], *options: Hashable
    ) -> list[Result]:
        """`work(texts, *options)`, which must give one result for each text."""
        size = sum(map(len, texts))
        if (
            len(self._waiting) >= limits.WAITING_REQUESTS
            or self._characters + size > limits.WAITING_CHARACTERS
        ):
            raise Busy("requests waiting")
        request = _Request((work, options), texts, size, asyncio.Future())
        self._waiting.append(request)
        self._characters += size
        if len(self._waiting) >= self._expected:
            self._all_here.set()
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        return await request.answer

    async def _run(self) -> None:
        while self._waiting:
            await self._fill()
            batch = self._take()
            await self._answer(batch)
            self._expected = len(batch) + len(self._waiting)
            self._due = time.monotonic() + _PATIENCE

    async def _fill(self) -> None:
        """Clients that were just answered tend to ask again at once, so they get a moment to.

        Otherwise they split into two small batches that take turns. A lone client never waits.
        """
        if len(self._waiting) < self._expected and self._characters < _BATCH_CHARACTERS:
            self._all_here.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(self._due - time.monotonic()):
                    await self._all_here.wait()

    def _take(self) -> list[_Request]:
        """The oldest request, and those that can go with it."""
        batch, rest, size = self._waiting[:1], [], self._waiting[0].size
        for request in self._waiting[1:]:
            if request.job == batch[0].job and size + request.size <= _BATCH_CHARACTERS:
                batch.append(request)
                size += request.size
            else:
                rest.append(request)
        self._waiting = rest
        self._characters -= size
        return batch

    async def _answer(self, batch: list[_Request]) -> None:
        work, options = batch[0].job
        texts = [text for request in batch for text in request.texts]
        try:
            results = iter(await asyncio.wrap_future(self.thread.submit(work, texts, *options)))
        except Exception as error:
            if len(batch) > 1:  # one request's fault must not fail the others, or be told to them
                for request in batch:
                    await self._answer([request])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
            return
        for request in batch:
            share = list(islice(results, len(request.texts)))
            if not request.answer.cancelled():
                request.answer.set_result(share)

    def close(self) -> None:
        self.thread.shutdown(cancel_futures=True)


class InTurns(Reader):
    """A system as another thread sees it: a long job lets the queue's requests in between."""

    def __init__(self, system: System, queue: Queue) -> None:
        self._system, self._thread = system, queue.thread

    def propose_from(
        self, views: Views, beam: int | None = None, count: int = 1
    ) -> list[list[Candidate]]:
        results = []
        for start in range(0, len(views[SOURCE]), _TURN):
            some = {name: column[start : start + _TURN] for name, column in views.items()}
            results += self._thread.submit(self._system.propose_from, some, beam, count).result()
        return results

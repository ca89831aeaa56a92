"""Spending a budget: how far along a run is, and when it should pause to validate or save."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from plait.neural.checkpoint import Record
from plait.system import Budget

_POINTS = 10  # on a learning curve, at most
_VALIDATION_SHARE = 0.02  # of a time budget
_VALIDATION_STEPS = 100  # the fewest steps between validations under a step budget
_CHECKPOINT_SECONDS = 15
_CHECKPOINT_SHARE = 0.01
_CLOSING_SECONDS = 2.0  # for writing the model folder and exiting
_WEIGHTS_A_SECOND = 30e6


class Pace:
    """Keeps `record.done` and `record.seconds`. A step budget's decisions ignore the clock."""

    def __init__(self, budget: Budget, record: Record, most_tokens: float, size: int = 0) -> None:
        """`size` counts the weights of any pretrained model, which take a while to write."""
        self._closing = _CLOSING_SECONDS + size / _WEIGHTS_A_SECOND
        self.budget, self.record, self.most_tokens = budget, record, most_tokens
        record.seconds = record.seconds or budget.elapsed  # a resumed run has paid for its set-up
        self._origin = time.monotonic() - record.seconds
        self._first = record.seconds, record.done, record.tokens
        self._saved = self._validated = record.seconds
        self._saving = self._validating = 0.0  # how long each took last time

    @property
    def now(self) -> float:
        return time.monotonic() - self._origin

    def stepped(self, steps: int) -> None:
        record, now = self.record, self.now
        if self.budget.minutes is None:
            record.done = steps / (self.budget.steps or 1)
        else:
            # Spend the same part of what is left of the schedule as of what is left of the time.
            end = 60 * self.budget.minutes - self._closing - 2.5 * self._validating
            spent = (now - record.seconds) / max(end - record.seconds, 1e-9)
            done = record.done + (1 - record.done) * spent
            record.done = min(1, max(done, record.tokens / self.most_tokens))
        record.seconds = now

    def outlook(self) -> tuple[float, float, float]:
        """The share done, the seconds left, and the tokens a second."""
        (seconds, done, tokens), record = self._first, self.record
        elapsed = max(record.seconds - seconds, 1e-9)
        left = elapsed * (1 - record.done) / max(record.done - done, 1e-9)
        return record.done, left, (record.tokens - tokens) / elapsed

    def wants_validation(self, steps: int) -> bool:
        if self.budget.steps:
            return steps % max(_VALIDATION_STEPS, self.budget.steps // _POINTS) == 0
        _, left, _ = self.outlook()
        gap = (self.record.seconds + left) / _POINTS
        since = self.record.seconds - self._validated
        return since > max(gap, self._validating / _VALIDATION_SHARE) and left > gap / 2

    def wants_checkpoint(self) -> bool:
        return self.now - self._saved > max(_CHECKPOINT_SECONDS, self._saving / _CHECKPOINT_SHARE)

    @contextmanager
    def validating(self) -> Iterator[None]:
        start = self.now
        yield
        self._validated, self._validating = self.now, self.now - start

    @contextmanager
    def saving(self) -> Iterator[None]:
        start = self.now
        yield
        self._saved, self._saving = self.now, self.now - start


@contextmanager
def interruptions() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or termination signal into an event. The second acts as usual."""
    event = threading.Event()
    in_main = threading.current_thread() is threading.main_thread()
    usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if in_main}
    usual = {n: handler for n, handler in usual.items() if handler not in (None, signal.SIG_IGN)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        event.set()
        restore()

    for number in usual:
        signal.signal(number, note)
    try:
        yield event
    finally:
        restore()

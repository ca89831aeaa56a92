"""Showing a training run on standard error: a bar on a terminal, and plain lines in a log."""

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from plait.report.card import METRIC_NAMES
from plait.system import Point


class Terminal:
    """A `Watcher` for a person."""

    def __init__(self, quiet: bool) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False
        )
        self._bar = Progress(
            BarColumn(bar_width=20),
            TaskProgressColumn(),
            TextColumn("{task.description}"),
            console=self._console,
            refresh_per_second=2,
            transient=True,
            redirect_stdout=False,
            disable=quiet or not (self._console.is_terminal or self._console.is_jupyter),
        )
        self._task = self._bar.add_task("", total=1)
        self._pace = self._score = ""

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def advance(self, done: float, seconds_left: float, tokens_per_second: float) -> None:
        self._pace = f"{_clock(seconds_left)} left, {tokens_per_second:,.0f} tokens/s"
        self._bar.update(self._task, completed=done, description=self._pace + self._score)
        self._bar.start()

    def scored(self, point: Point) -> None:
        self._score = f", dev {in_words(point.scores)}"
        if self._bar.disable:
            pace = f" ({self._pace})" if self._pace else ""
            self.say(f"Step {point.step:,}{self._score}{pace}")

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *error: object) -> None:
        if not self._bar.disable:
            self._bar.stop()


def in_words(scores: dict[str, float]) -> str:
    return ", ".join(f"{METRIC_NAMES[name]} {score:.1f}" for name, score in scores.items())


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))

"""A progress bar on standard error, where that is a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import Progress


class Bar:
    def __init__(self, progress: Progress, label: str, faults_to_stderr: bool) -> None:
        self._progress = progress
        self._task = progress.add_task(label, total=None)
        self._faults_to_stderr = faults_to_stderr

    def expect(self, total: int | None) -> None:
        self._progress.reset(self._task, total=total)

    def advance(self, amount: int = 1) -> None:
        self._progress.advance(self._task, amount)

    def fault(self, line: str) -> None:
        shown = self._progress.live.is_started
        if shown:
            self._progress.stop()
        click.echo(line, err=self._faults_to_stderr)
        if shown:
            self._progress.start()


@contextmanager
def progress_bar(label: str, *, faults_to_stderr: bool = True) -> Iterator[Bar]:
    console = Console(stderr=True)
    progress = Progress(
        console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    )
    bar = Bar(progress, label, faults_to_stderr)
    if console.is_interactive:
        with progress:
            yield bar
    else:
        yield bar


def counted(number: int, noun: str = "game") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

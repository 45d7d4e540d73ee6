"""Clears up after a run, even one that was killed: it acts when its standard input closes.

Each line of input is `watch PID`, `forget PID` or `remove FOLDER`.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress

import psutil


def family(process: psutil.Process) -> list[psutil.Process]:
    """A process, then its descendants."""
    try:
        return [process, *process.children(recursive=True)] if process.is_running() else []
    except psutil.NoSuchProcess:
        return []


def send(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def main() -> None:
    watched: dict[int, psutil.Process] = {}
    folders = []
    for line in sys.stdin:
        order, _, what = line.rstrip("\n").partition(" ")
        if order == "watch":
            with suppress(psutil.NoSuchProcess):
                watched[int(what)] = psutil.Process(int(what))
        elif order == "forget":
            watched.pop(int(what), None)
        else:
            folders.append(what)
    everyone = [member for process in watched.values() for member in family(process)]
    send(everyone, signal.SIGCONT)
    send(everyone, signal.SIGINT)  # lets Postgres give back its shared memory
    send(psutil.wait_procs(everyone, timeout=3)[1], signal.SIGKILL)
    for leader in watched:
        with suppress(ProcessLookupError):
            os.killpg(leader, signal.SIGKILL)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()

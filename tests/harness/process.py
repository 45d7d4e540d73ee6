"""A server process that can be stopped, killed and frozen, and never outlives its run."""

import atexit
import fcntl
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil

from tests.harness import reaper

HOST = "127.0.0.1"
PATIENCE = 60.0
T = TypeVar("T")

_handed_out: set[int] = set()


def free_port() -> int:
    """Below the range for outgoing connections, so that it is still free after a restart.

    It stays ours until this process ends: other workers and other runs see the lock on it.
    """
    while True:
        port = 12_000 + secrets.randbelow(20_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((HOST, port))
            fcntl.lockf(_port_locks(), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            if port not in _handed_out:
                _handed_out.add(port)
                return port


@cache
def _port_locks() -> int:
    """An empty file, in which a lock on byte N stands for port N."""
    path = Path(tempfile.gettempdir(), f"manille-ports-{os.getuid()}")
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)


def wait_until(
    check: Callable[[], T | None], what: str = "a condition", timeout: float = PATIENCE
) -> T:
    """Poll `check` until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}")
        time.sleep(0.03)
    return result


def scratch_folder(name: str) -> Path:
    """A new folder that is removed when the run ends."""
    folder = tempfile.mkdtemp(prefix=f"manille-{name}-")
    _tell_reaper(f"remove {folder}")
    return Path(folder)


def program(name: str, *also_in: Path) -> str:
    places = [*map(str, also_in), os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"]
    if found := shutil.which(name, path=os.pathsep.join(places)):
        return found
    raise FileNotFoundError(f"{name} is not installed: `make tools` installs it")


class Process:
    """Runs `command` in `folder`, and counts as started once `port` takes connections."""

    stop_signal = signal.SIGTERM

    def __init__(
        self,
        command: Sequence[str | Path],
        port: int,
        folder: Path | None = None,
        env: Mapping[str, str] | None = None,
        **popen_options: Any,
    ) -> None:
        self.command = [str(word) for word in command]
        self.port = port
        self.folder = folder or scratch_folder("process")
        self.env = env
        self.log_file = scratch_folder("log") / "output.log"
        self.log_file.touch()
        self._popen_options = popen_options
        self._popen: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        assert self._popen, "not started"
        return self._popen.pid

    @property
    def running(self) -> bool:
        return self._popen is not None and self._popen.poll() is None

    @property
    def log(self) -> str:
        """All that it wrote to standard output and standard error, across restarts."""
        return self.log_file.read_text(errors="replace")

    def family(self) -> list[psutil.Process]:
        return reaper.family(psutil.Process(self.pid)) if self.running else []

    def ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def start(self, *, wait: bool = True) -> Self:
        """Does nothing more than wait if it already runs."""
        if not self.running:
            with self.log_file.open("ab") as log:
                self._popen = subprocess.Popen(
                    self.command,
                    cwd=self.folder,
                    env=self.env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    **self._popen_options,
                )
            _tell_reaper(f"watch {self.pid}")
        if wait:
            self.wait_ready()
        return self

    def wait_ready(self) -> None:
        with suppress(TimeoutError):
            if wait_until(lambda: not self.running or self.ready()) and self.running:
                return
        self.kill()
        raise RuntimeError(f"{' '.join(self.command)} did not start:\n{self.log[-6000:]}")

    def stop(self, timeout: float = PATIENCE) -> int | None:
        """Ask it to stop, and return its exit code. If it will not, kill it and raise."""
        if self._popen is None:
            return None
        self.thaw()
        self._popen.send_signal(self.stop_signal)
        try:
            return self._popen.wait(timeout)
        finally:
            self.kill()

    def kill(self) -> None:
        """SIGKILL, for it and for all that it started."""
        if self._popen is None:
            return
        family = self.family()
        reaper.send(family, signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self._popen.wait()
        wait_until(lambda: all(map(_dead, family)), "killed processes to go")
        _tell_reaper(f"forget {self.pid}")
        self._popen = None

    def restart(self) -> Self:
        """On the same port, with the same folder."""
        self.stop()
        return self.start()

    def freeze(self) -> None:
        """Connections stay open, and nothing answers."""
        # The parent first, so that it starts no child that we would miss.
        reaper.send(self.family()[:1], signal.SIGSTOP)
        reaper.send(self.family(), signal.SIGSTOP)

    def thaw(self) -> None:
        reaper.send(self.family(), signal.SIGCONT)


def _dead(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@cache
def _reaper() -> subprocess.Popen[bytes]:
    # -P keeps this folder, with its redis.py, off the module path.
    command = [sys.executable, "-P", reaper.__file__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    atexit.register(process.communicate)
    return process


def _tell_reaper(order: str) -> None:
    pipe = _reaper().stdin
    assert pipe
    pipe.write(f"{order}\n".encode())

"""The commands on files run where nothing of Unix exists, as on Windows."""

import shutil
import subprocess
import sys

import pytest

from tests.domain.samples import NOTATION, RECORD

WITHOUT_UNIX = """
import os, select, signal, socket, sys, warnings

for name in ("fcntl", "grp", "pwd", "resource", "syslog", "termios", "tty", "uvloop"):
    sys.modules[name] = None  # importing it now fails
for module, names in {
    os: "fork getuid geteuid getgid getegid killpg setsid wait4 O_NONBLOCK",
    select: "PIPE_BUF epoll poll",
    signal: "SIGALRM SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1 SIGUSR2 alarm setitimer",
    socket: "AF_UNIX SO_REUSEPORT",
}.items():
    for name in names.split():
        vars(module).pop(name, None)

# Windows reads text in its own code page unless it is told the encoding.
warnings.filterwarnings("error", category=EncodingWarning, module="manille")

from manille.service.cli import main
main()
"""


@pytest.mark.parametrize(
    ("command", "sample", "expected"),
    [
        ("verify", RECORD, "Sound: game"),
        ("replay", RECORD, "Result: "),
        ("notation", NOTATION, "South: Céline"),
        ("analyse", NOTATION, "worth to the dealer"),
        ("--help", RECORD, "verify"),
    ],
)
@pytest.mark.slow
def test_a_command_on_a_file_needs_nothing_of_unix(command, sample, expected, tmp_path):
    file = shutil.copy(sample, tmp_path / "partij één")
    python = [sys.executable, "-X", "warn_default_encoding", "-c", WITHOUT_UNIX]
    ran = subprocess.run([*python, command, file], capture_output=True, cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr.decode()
    assert expected in ran.stdout.decode()

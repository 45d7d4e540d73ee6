import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.harness import Frame, frames, free_port, wait_until
from tests.harness.node import environment
from tests.harness.postgres import query

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def test_postgres_is_durable_across_a_kill(own_postgres):
    url = own_postgres.create_database()
    query(url, "CREATE TABLE kept AS SELECT 7 AS card")
    own_postgres.kill()
    own_postgres.start()
    assert query(url, "SELECT card, current_setting('fsync') FROM kept") == [(7, "on")]


def test_a_frozen_server_answers_only_once_it_thaws(own_redis):
    own_redis.freeze()
    with socket.create_connection(("127.0.0.1", own_redis.port), timeout=0.3) as connection:
        connection.sendall(b"PING\r\n")
        with pytest.raises(TimeoutError):
            connection.recv(16)
        own_redis.thaw()
        connection.settimeout(60)
        assert connection.recv(16) == b"+PONG\r\n"


def test_another_worker_is_never_given_our_port():
    ours = free_port()
    script = (
        "from tests.harness import process;"
        f"draws = iter([{ours} - 12_000, *range(20_000)]);"
        "process.secrets.randbelow = lambda _: next(draws); print(process.free_port())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT)) != ours


def test_a_store_takes_numbered_parameters(store):
    assert store.query("SELECT CAST($2 AS text), CAST($1 AS integer)", 1, "a") == [("a", 1)]


def test_the_callers_own_settings_never_reach_a_node(monkeypatch):
    monkeypatch.setenv("MANILLE_DATABASE_URL", "sqlite:///precious.db")
    ours = {k: v for k, v in environment({"bot_pace": 0}).items() if k.startswith("MANILLE_")}
    assert ours == {"MANILLE_BOT_PACE": "0"}


def test_a_server_does_not_outlive_a_run_that_is_killed():
    script = (
        "import os; from tests.harness import Redis; server = Redis().start(); server.freeze();"
        "print(server.pid, server.folder, flush=True); os.kill(os.getpid(), 9)"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == -signal.SIGKILL
    pid, folder = run.stdout.split()
    wait_until(lambda: not Path(folder).exists())
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"


@pytest.mark.parametrize(
    "source",
    [
        "def test_it(): pytest.skip()",
        "pytest.importorskip('no_such_module')",
        "@pytest.mark.xfail\ndef test_it(): assert False",
    ],
)
def test_a_skipped_test_fails_the_run(tmp_path, source):
    test = tmp_path / "test_skips.py"
    test.write_text(f"import pytest\n{source}\ndef test_other(): pass\n")
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", test]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert run.returncode != 0
    assert "may not be skipped" in run.stdout


def test_frames_are_read_from_lines():
    lines = [": beat", "", "event: entry", "id: 3", 'data: {"version": 3}', ""]
    assert list(frames(lines)) == [Frame("entry", {"version": 3}, "3")]

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.harness import run_manille
from tests.harness.release import ROOT, release_folder, release_program


def test_the_release_runs_none_of_the_new_code():
    run = run_manille("keys", "list", program=release_program(), PYTHONVERBOSE=1)
    assert run.returncode == 0
    loaded = {
        Path(line.split()[-1].strip("'"))
        for line in run.stderr.splitlines()
        if line.startswith("# code object from")
    }
    assert any(path.is_relative_to(release_folder() / "manille/service") for path in loaded)
    for package in ("bots", "domain", "infra", "service"):
        assert not [path for path in loaded if path.is_relative_to(ROOT / package)]


def test_many_can_install_it_at_once(tmp_path):
    with ThreadPoolExecutor(3) as threads:
        [folder] = set(threads.map(lambda _: release_folder(cache=tmp_path), range(3)))
    assert list(tmp_path.iterdir()) == [folder]
    assert (folder / "manille/service/app.py").is_file()


def test_a_history_without_the_release_says_what_to_do(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    with pytest.raises(RuntimeError, match="git fetch --unshallow"):
        release_folder(repository=tmp_path, cache=tmp_path / "cache")

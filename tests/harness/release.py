"""The release, taken from the repository's history: `Node(program=release_program())`.

It runs its own `manille` package on this environment's other packages. Its /docs page has no
script or style sheet unless flask-swagger-ui is installed.
"""

import io
import shlex
import subprocess
import sys
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from tests.harness.process import scratch_folder

RELEASE = "6ae2636"
ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".release_cache"  # kept between runs, so that its solver is compiled only once

_CONTENTS = ("bots", "domain", "infra", "service", "openapi/openapi.json")
_MAIN = "from manille.service.cli import main; main(prog_name='manille')"


def release_folder(commit: str = RELEASE, repository: Path = ROOT, cache: Path = CACHE) -> Path:
    """The folder that holds the `manille` package of this commit."""
    folder = cache / commit
    if folder.is_dir():
        return folder
    command = ["git", "-C", str(repository), "archive", "--prefix=manille/", commit, *_CONTENTS]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        raise RuntimeError(
            f"Release {commit} is not in this repository's history. In a shallow clone, run "
            f"`git fetch --unshallow`. Git said: {archive.stderr.decode().strip()}"
        )
    cache.mkdir(exist_ok=True)
    # Test processes race to get here. Each unpacks a copy, and the first to rename it wins.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        copy = Path(scratch, commit)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(copy, filter="data")
        # As a namespace package, it would be merged with the installed one.
        (copy / "manille/__init__.py").touch()
        try:
            copy.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
    return folder


@cache
def release_program() -> Path:
    """The release's `manille` command, as a `program` for `Node` and `run_manille`."""
    program = scratch_folder("release") / "manille"
    # In the environment, so that its workers and its solver's processes find the release too.
    command = ["env", f"PYTHONPATH={release_folder()}", sys.executable, "-P", "-c", _MAIN]
    program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    program.chmod(0o755)
    return program


def release_document() -> bytes:
    return (release_folder() / "manille/openapi/openapi.json").read_bytes()

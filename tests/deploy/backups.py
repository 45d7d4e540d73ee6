"""Taking Postgres back to an earlier time, transaction ids and all, as a recovery does."""

import shutil
import subprocess


def copy_files(postgres):
    copy = postgres.folder / "earlier"
    postgres.stop()
    subprocess.run(["cp", "-a", postgres.folder / "data", copy], check=True)
    postgres.start()
    return copy


def put_back(postgres, copy):
    postgres.stop()
    shutil.rmtree(postgres.folder / "data")
    copy.rename(postgres.folder / "data")
    postgres.start()

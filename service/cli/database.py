"""What the commands that use the database share."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import TypeVar

import click

from manille.infra.database import Database, Unavailable, Unusable
from manille.service.node import connect
from manille.service.settings import BadSetting, Settings, read_settings

T = TypeVar("T")


class CannotStart(click.ClickException):
    exit_code = 2


def configured() -> Settings:
    try:
        return read_settings(os.environ)
    except BadSetting as error:
        raise CannotStart(str(error)) from None


def with_database(work: Callable[[Database], Awaitable[T]]) -> T:
    """Run `work` on the configured database, and turn its failures into one line."""

    async def run() -> T:
        database = await connect(configured(), patient=True)
        try:
            return await work(database)
        finally:
            await database.close()

    try:
        return asyncio.run(run())
    except Unusable as error:
        raise CannotStart(str(error)) from None
    except Unavailable as error:
        raise CannotStart(f"The database stopped answering ({error})") from None

"""`manille migrate`: bring the schema up to date, and nothing else."""

import click

from manille.infra.stores.installation import ping
from manille.service.cli.database import with_database


@click.command()
def migrate() -> None:
    """Create or migrate the schema, for servers whose role may not.

    Servers may be running, also those of the release before.
    """
    with_database(ping)
    click.echo("The database is up to date.")

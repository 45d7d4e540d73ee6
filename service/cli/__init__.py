"""The `manille` command. Each subcommand lives in its own module."""

import click

from manille.service.cli import notation, replay, verify


@click.group()
@click.version_option(package_name="manille")
def main() -> None:
    """Serve, replay and verify games of Manille."""


main.add_command(notation.notation)
main.add_command(replay.replay)
main.add_command(verify.verify)

"""The `manille` command. Each subcommand lives in its own module."""

import click


@click.group()
@click.version_option(package_name="manille")
def main() -> None:
    """Serve, replay and verify games of Manille."""

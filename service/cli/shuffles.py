"""What `manille audit` says about the shuffles."""

import click

from manille.service.archive.shuffles import LEVEL, Shuffles
from manille.service.cli.progress import counted


def report_shuffles(shuffles: Shuffles) -> None:
    if not (deals := shuffles.deals):
        return
    p_value, compared = shuffles.p_value(), shuffles.compared()
    verdict = "as chance gives" if p_value > LEVEL else "UNUSUAL, and seldom so by chance"
    click.echo(
        f"Shuffles: the cards of {counted(deals, 'deal')} are {verdict} (p = {p_value:.2g})."
    )
    rows: dict[str, list[float]] = {
        place: [each.total for each in row.values()] for place, row in compared.items()
    }
    rows["expected"] = [each.expected for each in compared["dealer"].values()]
    click.echo(f"  {'in a hand':<17}{'card points':>12}{'manilles':>12}{'long suits':>12}")
    for place, totals in rows.items():
        click.echo(f"  {place:<17}" + "".join(f"{total / deals:>12.3f}" for total in totals))

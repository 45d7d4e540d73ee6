"""What each call and each run of ties is worth, asked of the rules, for a replay to look up."""

from itertools import product

from msgspec.structs import replace

from manille.domain.options import OPTIONS
from manille.domain.rulebooks import Rulebook
from manille.domain.rules import PRESETS
from manille.domain.scoring import MAX_STACKED_TIES, Calls


def stakes(book: Rulebook) -> dict[str, object]:
    """A record has no factors, and no multiplier for a deal that was not played out."""
    rules = PRESETS["full"]
    calls = [
        Calls(
            trump="no_trump" if no_trump else "hearts",
            blind=blind,
            tapped_by="east" if taps else None,
            double_tapped_by="north" if taps == 2 else None,
            passed=(),
        )
        for no_trump, blind, taps in product((False, True), (False, True), range(3))
    ]
    runs = range(MAX_STACKED_TIES + 1)
    return {
        "calls": [{"calls": each, "factors": book.factors(rules, each, 0)} for each in calls],
        "ties": {
            tie: [book.factors(replace(rules, tie=tie), None, run) for run in runs]
            for tie in OPTIONS["tie"].choices
        },
    }

"""What the tests of all generated clients share."""

import os
import re
from pathlib import Path

from tests.harness import Table

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
ENVIRONMENT |= dict.fromkeys(["PYTHONPATH", "MYPYPATH"], str(ROOT / "clients/python"))


def played(api, told):
    """The game that a client says it has finished, as the server has it."""
    table = Table(api, re.search(r"game (\w+) is finished\n$", told)[1], None, {})
    events = [entry["event"] for entry in table.entries()]
    cards = [(event["seat"], event["card"]) for event in events if event["type"] == "CardPlayed"]
    assert re.findall(r"(\w+) plays (\w+)", told) == cards
    view = table.view()
    assert max(view["score"].values()) >= 101
    assert "deal {deal}: {score[north_south]}-{score[east_west]}".format(**view) in told
    return view

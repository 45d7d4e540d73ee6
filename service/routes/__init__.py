"""The operations of the API. A route holds no logic."""

from manille.service.http.operation import Operation
from manille.service.routes import apps, finding, games, history, players, probes

# Each module is one tag of the OpenAPI document.
MODULES = (players, games, finding, history, apps, probes)

OPERATIONS = [
    found for module in MODULES for found in vars(module).values() if isinstance(found, Operation)
]

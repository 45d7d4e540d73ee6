"""`python -m manille.service.api.openapi FILE` writes the document."""

import sys
from pathlib import Path

from manille.service.api.openapi.document import render

Path(sys.argv[1]).write_bytes(render())

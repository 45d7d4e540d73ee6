#!/bin/sh
# Makes the virtual environment $1 with $PYTHON, or else the first Python that is new enough.
set -eu

for python in ${PYTHON:-python3 python3.15 python3.14 python3.13 python3.12 python3.11}; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
    # Debian and Ubuntu ship this part of Python separately.
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        "$(dirname "$0")/apt-install.sh" "$(basename "$python")-venv"
    fi
    exec "$python" -m venv "$1"
done
echo "Manille needs Python 3.11 or later. Name yours: make PYTHON=/path/to/python" >&2
exit 1

import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.harness import run_manille

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text()


def test_the_walk_through_plays_a_game_and_proves_it(start_node, tmp_path):
    node = start_node(rate_limits=None, bot_pace=None)
    [script] = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    played = subprocess.run(
        [sys.executable, "-c", script.replace("http://127.0.0.1:8000", node.url)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert re.match(r"(north_south|east_west) win:", played.stdout), played.stderr
    commands = re.findall(r"^(?:\.venv/bin/)?manille (\w+ game\.json.*)", README, re.MULTILINE)
    assert len(commands) == 3
    for command in commands:
        result = run_manille(*shlex.split(command, comments=True), folder=tmp_path)
        assert result.returncode == 0, result.stderr

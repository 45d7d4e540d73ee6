"""deploy/nginx.conf in front of two nodes. Only its addresses and scratch folder are changed."""

from pathlib import Path

from tests.harness.process import HOST, Process, free_port, program, scratch_folder

CONFIGURATION = Path(__file__).parents[2] / "deploy/nginx.conf"


def nginx_before(nodes):
    folder, port, text = scratch_folder("nginx"), free_port(), CONFIGURATION.read_text()
    for theirs, ours in {
        "/tmp/": f"{folder}/",
        "listen 8080": f"listen {HOST}:{port}",
        "node1:8000": f"{HOST}:{nodes[0].port}",
        "node2:8000": f"{HOST}:{nodes[1].port}",
    }.items():
        assert theirs in text
        text = text.replace(theirs, ours)
    (folder / "nginx.conf").write_text(text)
    command = [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
    return Process(command, port, folder)

"""Clients that speak HTTP differently from ours."""

import json
import socket
import subprocess

import pytest

from tests.harness.process import HOST
from tests.service.test_moves_on_the_wire import OFFER, Line, move

pytestmark = pytest.mark.served


@pytest.mark.parametrize("framing", [[], ["--header", "Transfer-Encoding: chunked"]], ids=str)
def test_curl_that_offers_http2_lays_the_table_that_it_asks_for(node, framing):
    wanted = {"visibility": "private", "rules": {"target": 61}}
    curl = ["curl", "--silent", "--verbose", "--noproxy", "*", "--http2", *framing]
    curl += ["--header", f"Authorization: Bearer {node.api.sign_up().token}"]
    curl += ["--header", "Content-Type: application/json", "--data", json.dumps(wanted)]
    curl += ["--write-out", r"\n%{num_connects}\n", *[f"{node.url}/v1/games"] * 2]
    done = subprocess.run(curl, capture_output=True, text=True, check=True)
    assert "> Upgrade: h2c" in done.stderr
    first, connected, second, connected_again = map(json.loads, done.stdout.splitlines())
    for view in (first, second):
        assert (view["visibility"], view["rules"]["target"]) == ("private", 61)
    assert (connected, connected_again) == (1, 0)


def test_a_body_that_looks_like_a_request_stays_a_body_after_an_offer(node):
    table = node.api.table()
    with Line(node) as line:
        line.send(move(table, body=move(table), extra=OFFER))
        assert line.answer()[2]["code"] == "invalid_request"
        line.send(f"GET {table.path} HTTP/1.1\r\n\r\n".encode())
        assert line.answer()[2]["version"] == 6


@pytest.mark.parametrize(
    "length", ["Content-Length: 15\r\nTransfer-Encoding: chunked", "Transfer-Encoding: gzip"]
)
def test_an_offer_does_not_excuse_a_body_of_unclear_length(node, length):
    with Line(node) as line:
        line.send(move(node.api.table(), extra=OFFER, length=length))
        assert line.answer()[0] == 400


def test_a_stream_to_an_http_1_0_client_has_no_chunks_and_ends_with_the_connection(node):
    table = node.api.table()
    with socket.create_connection((HOST, node.port), timeout=30) as client:
        client.sendall(f"GET {table.path}/stream HTTP/1.0\r\n\r\n".encode())
        with client.makefile("rb") as answer:
            assert answer.readline().split()[1] == b"200"
            table.act("north", {"type": "concede"})
            head, body = answer.read().decode().split("\r\n\r\n", 1)
    assert "transfer-encoding" not in head
    lines = [line for line in body.splitlines() if line]
    assert {line.partition(":")[0] for line in lines} <= {"", "retry", "id", "event", "data"}
    assert json.loads(lines[-1].removeprefix("data:"))["status"] == "finished"


def test_a_plain_answer_to_an_http_1_0_client_keeps_its_length(node):
    with Line(node) as line:
        line.send(move(node.api.table()).replace(b"HTTP/1.1", b"HTTP/1.0"))
        assert line.answer()[2]["phase"] == "choosing_trump"
        assert line.file.read() == b""


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (b"Goeiedag\r\n\r\n", "invalid_request"),
        (b"GET /\xff HTTP/1.1\r\n\r\n", "invalid_request"),
        (b"GET /healthz HTTP/1.1\r\nX: ".ljust(64 * 1024, b"x"), "too_large"),
    ],
    ids=["not HTTP", "not ASCII", "endless header"],
)
def test_bad_http_gets_a_problem_document(node, sent, code):
    with socket.create_connection((HOST, node.port), timeout=30) as connection:
        connection.sendall(sent)
        answer = connection.makefile("rb").read()
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["code"] == code

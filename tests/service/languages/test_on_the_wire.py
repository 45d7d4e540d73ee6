"""What only a real server answers: faults in HTTP itself, and requests from other origins."""

import json
import socket
from http.client import HTTPResponse

from tests.harness.process import HOST

ORIGIN = "https://club.example"


def test_the_protocol_and_cors_keep_the_language(start_node):
    node = start_node(cors_origins=ORIGIN)
    with socket.create_connection((HOST, node.port)) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nAccept-Language: nl\r\nHost: x\r\nno colon\r\n\r\n")
        answer = HTTPResponse(connection)
        answer.begin()
        assert json.load(answer)["detail"] == "Het verzoek is geen geldige HTTP"
    assert (answer.headers["content-language"], answer.headers["vary"]) == ("nl", "Accept-Language")

    refused = node.api.get("/v1/games/x", headers={"Origin": ORIGIN, "Accept-Language": "fr"})
    assert refused.headers["content-language"] == "fr"
    assert {"Origin", "Accept-Language"} <= set(refused.headers["vary"].split(", "))

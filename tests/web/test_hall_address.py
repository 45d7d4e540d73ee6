"""Who is told this machine's addresses, and the limit on a QR code."""

import ifaddr
import pytest
from litestar.testing import create_test_client

from manille.service.web.hall import HOST_VARIABLE, MAX_LINK_BYTES, QR_COST, hall
from tests.harness import refusal

ADAPTERS = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.3.4", "wlan0": "10.0.0.7"}
NOTHING = {"listening": False, "addresses": []}


@pytest.mark.parametrize(
    ("listens", "peer", "headers", "answer"),
    [
        ("0.0.0.0", "127.0.0.1", {}, {"listening": True, "addresses": ["10.0.0.7", "172.17.0.1"]}),
        ("127.0.0.1", "127.0.0.1", {}, NOTHING),
        ("0.0.0.0", "10.0.0.8", {}, NOTHING),
        ("0.0.0.0", "127.0.0.1", {"Host": "elsewhere.test"}, NOTHING),
        ("0.0.0.0", "127.0.0.1", {"X-Forwarded-For": "10.0.0.8"}, NOTHING),
    ],
)
def test_only_a_browser_on_the_laptop_learns_its_addresses(
    monkeypatch, listens, peer, headers, answer
):
    adapters = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in ADAPTERS.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setenv(HOST_VARIABLE, listens)

    def from_peer(app):
        return lambda scope, *rest: app(scope | {"client": (peer, 1)}, *rest)

    with create_test_client([hall], middleware=[from_peer], logging_config=None) as client:
        got = client.get("/web/hall.json", headers={"Host": "localhost:8000"} | headers)
    assert got.json() == answer


def test_a_code_is_made_of_any_bytes_within_the_limit(site):
    for link in (b"", b"\xff" * MAX_LINK_BYTES):
        rows = site.api.post("/web/qr", content=link).json()
        assert rows[0][:8] == [1] * 7 + [0]
    assert refusal(site.api.post("/web/qr", content=b"x" * (MAX_LINK_BYTES + 1)))[0] == 413


def test_codes_count_against_the_rate_of_their_address(start_local, clock):
    clock.stop()
    api = start_local(rate_limits=None, address_rate=2 * (1 + QR_COST)).api
    answers = [api.post("/web/qr", content=b"link") for _ in range(3)]
    assert [answer.status_code for answer in answers[:2]] == [200, 200]
    assert refusal(answers[2]) == (429, "rate_limited")
    assert "retry-after" in answers[2].headers
    clock.advance(10)
    assert api.post("/web/qr", content=b"link").status_code == 200

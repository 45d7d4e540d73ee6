"""Posting, to receivers that the test starts on loopback."""

import asyncio
import socket
import ssl
import time
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from manille.infra.outbound.addresses import AddressGuard
from manille.infra.outbound.webhook_client import Answer, WebhookClient
from tests.harness import wait_until
from tests.service.backends import Receiver


async def post(url, *, allowed=("127.0.0.1",), seconds=30, times=1):
    client = WebhookClient(AddressGuard(allowed), seconds)
    answers = [await client.post(url, {}, b"{}") for _ in range(times)]
    client.close()
    return answers[-1]


@pytest.fixture
def resolve_to(monkeypatch):
    """Each look-up of a name gives the next list of addresses, and the last one from then on."""
    real = socket.getaddrinfo

    def resolve_to(*turns):
        turns = list(turns)

        def look_up(host, *args, **options):
            if host not in ("hooks.test", "other.test"):
                return real(host, *args, **options | {"flags": socket.AI_NUMERICHOST})
            addresses = turns.pop(0) if len(turns) > 1 else turns[0]
            return [(socket.AF_INET, 1, 6, "", (address, 0)) for address in addresses]

        monkeypatch.setattr(socket, "getaddrinfo", look_up)

    return resolve_to


async def test_the_url_arrives_whole_and_the_connection_is_used_again():
    with Receiver() as receiver:
        assert await post(f"{receiver.url};a?b=c%20d", times=3) == Answer("HTTP 204", 204)
    assert [got.path for got in receiver.got] == ["/hook;a?b=c%20d"] * 3
    assert receiver.connections == 1


async def test_a_connection_that_the_receiver_has_closed_is_not_used_again():
    client = WebhookClient(AddressGuard(["127.0.0.1"]), 30)
    with Receiver(b"HTTP/1.1 204 X\r\n\r\n") as receiver:
        for count in (1, 2):
            assert (await client.post(receiver.url, {}, b"{}")).status == 204
            await asyncio.to_thread(wait_until, lambda count=count: receiver.closed == count)
            await asyncio.sleep(0.01)
    client.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433"])
async def test_a_private_address_gets_not_even_a_connection(host):
    with Receiver() as receiver:
        answer = await post(f"http://{host}:{receiver.server_port}", allowed=())
    assert answer.result.startswith("Not sent")
    assert receiver.connections == 0


async def test_a_name_that_changes_after_the_check_leads_nowhere_else(resolve_to):
    resolve_to(["127.0.0.1"], ["127.0.0.2"])
    with Receiver() as checked, Receiver(host="127.0.0.2", port=checked.server_port) as other:
        url = f"http://hooks.test:{checked.server_port}"
        assert (await post(url)).status == 204
        assert (await post(url)).result.startswith("Not sent")
    assert [got.headers["host"] for got in checked.got] == [f"hooks.test:{checked.server_port}"]
    assert other.connections == 0


async def test_a_dead_address_gives_way_to_the_next(resolve_to):
    resolve_to(["127.0.0.2", "127.0.0.1"])
    with Receiver() as receiver, socket.socket() as deaf:
        deaf.bind(("127.0.0.2", receiver.server_port))
        answer = await post(f"http://hooks.test:{receiver.server_port}", allowed=["127.0.0.0/30"])
    assert answer.status == 204


async def test_no_redirect_is_followed_and_no_proxy_taken_from_the_environment(monkeypatch):
    with Receiver() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with Receiver(f"HTTP/1.1 307 X\r\nlocation: {elsewhere.url}\r\n\r\n".encode()) as receiver:
            assert await post(receiver.url) == Answer("HTTP 307", 307)
    assert elsewhere.connections == 0


def endless(head, part, pause=0.0):
    def answer(write):
        write(head)
        while True:
            write(part)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize(
    ("answer", "seconds", "result"),
    [
        (None, 0.2, "No answer within 0.2 seconds"),
        (endless(b"HTTP/1.1 200 OK\r\nx: ", b"y", 0.02), 0.2, "No answer within 0.2 seconds"),
        (endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n"), 3600, "No status within 64 KB"),
        (endless(b"HTTP/1.1 200 OK\r\n", b"x: y\r\n" * 99), 3600, "No status within 64 KB"),
        (endless(b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 4096), 3600, "HTTP 200"),
        (b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\ncut", 3600, "HTTP 200"),
        (b"HTTP/1.1 103 X\r\n\r\nHTTP/1.1 204 X\r\n\r\n", 3600, "HTTP 204"),
        (b"220 mail ready\r\n\r\n", 3600, "The connection broke, or the answer was not HTTP"),
        (b"", 3600, "The connection broke, or the answer was not HTTP"),
    ],
)
async def test_an_answer_is_bounded_in_time_and_size(answer, seconds, result):
    with Receiver(answer) as receiver:
        assert (await post(receiver.url, seconds=seconds)).result == result


@pytest.mark.parametrize(("header", "seconds"), [(b"120", 120), (b"soon", 0), (b"-1", 0)])
async def test_retry_after_is_read(header, seconds):
    with Receiver(b"HTTP/1.1 429 X\r\nRetry-After: %b\r\n\r\n" % header) as receiver:
        assert await post(receiver.url) == Answer("HTTP 429", 429, seconds)


async def test_tls_is_verified_against_the_name(resolve_to, monkeypatch, tmp_path):
    resolve_to(["127.0.0.1"])
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=hooks.test"), timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("hooks.test")]), False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, tmp_path / "receiver.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file.write_bytes(certificate.public_bytes(pem) + private)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(file)
    with Receiver(tls=tls) as receiver:
        assert "certificate" in (await post(f"https://hooks.test:{receiver.server_port}")).result
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert "certificate" in (await post(f"https://other.test:{receiver.server_port}")).result
        assert (await post(f"https://hooks.test:{receiver.server_port}")).status == 204
    assert len(receiver.got) == 1

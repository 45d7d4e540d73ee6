"""The address check, called directly. Nothing here opens a connection."""

import asyncio
import socket
import threading

import pytest

from manille.infra.outbound.addresses import AddressGuard, RefusedAddress, host_of

NOT_PUBLIC_FOUR = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.9 169.254.1.1
    172.16.0.1 172.31.255.255 192.0.0.9 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 198.51.100.1
    203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255"""
NOT_PUBLIC_SIX = """:: ::1 fe80::1 fe80::1%1 fc00::1 fd12::1 fec0::1 ff02::1 ff0e::1 100::1
    2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 64:ff9b:1::1 ::127.0.0.1 ::ffff:0:127.0.0.1"""


def forms(four):
    return four, f"::ffff:{four}", f"64:ff9b::{four}"


def test_no_form_of_an_address_that_is_not_public_is_allowed():
    addresses = [form for four in NOT_PUBLIC_FOUR.split() for form in forms(four)]
    assert list(filter(AddressGuard().allows, addresses + NOT_PUBLIC_SIX.split())) == []


def test_public_addresses_are_allowed():
    addresses = [*forms("172.32.0.1"), *forms("11.0.0.1"), "2a00::1"]
    assert all(map(AddressGuard().allows, addresses))


def test_the_operator_allows_just_the_networks_that_they_name():
    guard = AddressGuard(["10.1.0.0/16", "::1"])
    assert all(map(guard.allows, [*forms("10.1.2.3"), "::1"]))
    assert not any(map(guard.allows, [*forms("10.2.0.1"), "127.0.0.1"]))


@pytest.mark.parametrize(
    "host", ["localhost", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "::1", "::ffff:7f00:1"]
)
async def test_loopback_is_refused_however_it_is_spelled(host):
    with pytest.raises(RefusedAddress):
        await AddressGuard().resolve(host)
    assert await AddressGuard(["127.0.0.0/8", "::1"]).resolve(host)


def answers(*addresses):
    return [(0, 0, 0, "", (address, 0)) for address in addresses]


@pytest.mark.parametrize("addresses", [(), ("127.0.0.1", "127.0.0.2")])
async def test_a_name_needs_an_address_and_all_of_them_allowed(monkeypatch, addresses):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answers(*addresses))
    with pytest.raises(RefusedAddress):
        await AddressGuard(["127.0.0.1"]).resolve("hooks.test")


async def test_slow_name_servers_hold_up_no_other_name(monkeypatch):
    released = threading.Event()

    def look_up(host, *_, **__):
        if host != "quick.test":
            released.wait(60)
        return answers("127.0.0.1")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    guard = AddressGuard(["127.0.0.1"])
    slow = asyncio.gather(*[guard.resolve(f"slow{n}.test") for n in range(50)])
    await asyncio.sleep(0)
    assert await asyncio.wait_for(guard.resolve("quick.test"), 30) == ["127.0.0.1"]
    released.set()
    await slow


def test_a_urls_host_is_read_in_one_way():
    assert host_of("HTTPS://Hooks.test:8443/a;b?c=d@e") == "hooks.test"
    assert host_of("http://[::1]?x") == "::1"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hooks.test",
        "ftp://hooks.test",
        "http://",
        "http://me:secret@hooks.test",
        "http://hooks.test\\@localhost",
        "http://hooks.test:0",
        "http://hooks.test:65536",
        "http://hooks.test/a b",
        "http://hooks.test/\r\nx: y",
        "http://hooks.test/\n",
        "http://hooks.test/#part",
        "http://höoks.test",
        "http://[fe80::1%25eth0]/",
        "http://[1.2]/",
    ],
)
def test_an_odd_url_is_refused(url):
    with pytest.raises(ValueError):
        host_of(url)

"""Where a webhook may go: the public internet, and the networks that the operator allows."""

import asyncio
import re
import socket
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

_GLOBAL_SIX = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python's own table of special networks differs between releases, and has gaps.
_NOT_PUBLIC = [
    ip_network(network)
    for network in (
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "168.63.129.16/32",  # looks public, but is the host of an Azure machine
        "2001::/23",  # protocol assignments, with Teredo tunnels
        "2002::/16",  # 6to4 tunnels
        "3fff::/20",  # documentation
    )
]
_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?([/?][!-\"$-~]*)?", re.I | re.A)


class RefusedAddress(Exception):
    """One error for unknown and private hosts, so that a caller cannot map our network."""

    def __init__(self) -> None:
        super().__init__("the host does not resolve to public addresses alone")


def host_of(url: str) -> str:
    """Raises ValueError for a URL that two parsers could read differently."""
    if not _URL.fullmatch(url):
        raise ValueError("expected an http or https URL in ASCII, with no password or fragment")
    parts = urlsplit(url)
    if parts.port == 0:
        raise ValueError("a port is 1 to 65535")
    return parts.hostname or ""


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if address.version == 6 and address not in _GLOBAL_SIX:
        return False
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


class AddressGuard:
    def __init__(self, allowed_networks: Iterable[str] = ()) -> None:
        self._allowed = [ip_network(network) for network in allowed_networks]
        self._looking: dict[str, asyncio.Future[list[str]]] = {}

    def allows(self, address: str) -> bool:
        plain = _unwrapped(ip_address(address))
        return is_public(plain) or any(plain in network for network in self._allowed)

    async def resolve(self, host: str) -> list[str]:
        """A host's addresses, if all are allowed. Connect to these, and never to the name."""
        if host not in self._looking:
            self._looking[host] = lookup = asyncio.wrap_future(_look_up(host))
            lookup.add_done_callback(lambda _: self._looking.pop(host))
        addresses = await asyncio.shield(self._looking[host])
        if not addresses or not all(map(self.allows, addresses)):
            raise RefusedAddress
        return addresses


def _look_up(host: str) -> Future[list[str]]:
    """In a thread of its own: in a shared pool, one slow name server would hold up all others."""
    found = Future[list[str]]()

    def work() -> None:
        try:
            answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except (OSError, ValueError):
            answers = []
        addresses = (str(address) for *_, (address, *_) in answers)
        found.set_result(list(dict.fromkeys(addresses)))

    threading.Thread(target=work, name="look-up", daemon=True).start()
    return found

import asyncio
import socket
import time

from manille.service.server.loop import Loop


def test_a_slow_loop_takes_waiting_connections_in_a_few_rounds_not_one_a_round():
    peers = []

    class Counted(asyncio.Protocol):
        def connection_made(self, transport):
            connection = transport.get_extra_info("socket")
            peers.append(connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
            transport.close()

    async def rounds_to_accept(count):
        loop = asyncio.get_running_loop()
        async with await loop.create_server(Counted, "127.0.0.1", 0, backlog=count) as server:
            address = server.sockets[0].getsockname()
            clients = [socket.create_connection(address) for _ in range(count)]
            rounds = 0
            while len(peers) < count and rounds < count:
                time.sleep(0.02)
                await asyncio.sleep(0)
                rounds += 1
            for client in clients:
                client.close()
            return rounds

    with asyncio.Runner(loop_factory=Loop) as runner:
        assert runner.run(rounds_to_accept(100)) < 15
    assert all(peers)

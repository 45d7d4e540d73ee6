"""A Redis server of our own. It keeps nothing across a restart."""

import redis

from tests.harness.process import HOST, Process, free_port, program, scratch_folder


class Redis(Process):
    """Keyword arguments are server settings, such as `maxmemory="64mb"`."""

    def __init__(self, **settings: object) -> None:
        port = free_port()
        command = [program("redis-server")]
        for name, value in ({"bind": HOST, "port": port, "save": ""} | settings).items():
            command += [f"--{name.replace('_', '-')}", str(value)]
        super().__init__(command, port, scratch_folder("redis"))
        self.url = f"redis://{HOST}:{port}"

    def client(self) -> redis.Redis:
        return redis.Redis(HOST, self.port, socket_timeout=30)

    def flush(self) -> None:
        with self.client() as client:
            client.flushall()

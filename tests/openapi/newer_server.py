"""A relay on loopback that makes a real server look like a later version of itself."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness.process import HOST
from tests.service.openapi.schemas import SCHEMAS

NEW_FIELD = "mood"
_PASSED_ON = ("Authorization", "Idempotency-Key")
# The keys of a map are data, so it gets no new field.
_MAPS = {
    field
    for schema in SCHEMAS.values()
    for field, kind in schema.get("properties", {}).items()
    if kind.get("additionalProperties")
}


def grown(value):
    if isinstance(value, list):
        return [grown(item) for item in value]
    if not isinstance(value, dict):
        return value
    value = {key: item if key in _MAPS else grown(item) for key, item in value.items()}
    value[NEW_FIELD] = {"cheerful": [1]}
    if value.get("type") == "SeatTaken":
        return {"type": "Hummed", "tune": 3}
    if value.get("status") == 409:
        value["status"] = 423
    if value.get("type") == "GameEnded":
        value["reason"] = "closing_time"
    for key, new in (("end_reason", "closing_time"), ("bot", "wizard"), ("code", "on_fire")):
        if value.get(key) and isinstance(value[key], str):
            value[key] = new
    return value


class NewerServer(ThreadingHTTPServer):
    """`actions` are those that it was sent, and `keys` their idempotency keys.

    `spoil` says, by an action's number, what takes the place of its answer once it is played.
    """

    def __init__(self, api, spoil=None):
        super().__init__((HOST, 0), _Handler)
        self.api, self.spoil, self.actions, self.keys = api, spoil or {}, [], []
        self.url = f"http://{HOST}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        sent = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        spoilt = None
        if self.path.endswith("/actions"):
            spoilt = self.server.spoil.get(len(self.server.actions))
            self.server.keys.append(self.headers["Idempotency-Key"])
            self.server.actions.append(dict(sent))
            sent.pop(NEW_FIELD, None)  # a server knows the fields of the actions that it offers
        headers = {name: self.headers[name] for name in _PASSED_ON if name in self.headers}
        answer = self.server.api.request(self.command, self.path, headers=headers, json=sent)
        if spoilt == "hang up":
            self.close_connection = True
            return
        body = json.dumps(grown(answer.json())).encode()
        # The new code comes with a status that the operation has never given.
        self.send_response(spoilt or (423 if answer.status_code == 409 else answer.status_code))
        self.send_header("content-type", answer.headers["content-type"])
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = relay

    def log_message(self, *_):
        pass

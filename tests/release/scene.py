"""A good request for each of the release's operations, and the players and games that it needs."""

import json
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from tests.harness import SEATS, Player, ok, wait_until
from tests.harness.release import release_document
from tests.release.wire import Request
from tests.service.deals import LOOK, MIXED

NOTATION = (Path(__file__).parents[1] / "fixtures/sample-game.txt").read_bytes()
ROUTES = {
    operation["operationId"]: (method.upper(), path)
    for path, methods in json.loads(release_document())["paths"].items()
    for method, operation in methods.items()
}
WRITES = [name for name, (method, _) in ROUTES.items() if method != "GET"]


def route(operation, who=None, body=None, query="", **ids):
    method, path = ROUTES[operation]
    request = Request(method, path.format(**ids), query)
    if who:
        request = request.by(who.token if isinstance(who, Player) else who)
    return request if body is None else request.with_json(body)


class Scene:
    """The release makes all of it.

    Reads look at the app `club`, where nothing changes once it is set up. Each write gets things
    of its own to change, under the app `busy` if it needs one.
    """

    def __init__(self, release, receiver_url):
        self.api, self.receiver_url = release.api, receiver_url
        self.club, self.busy = (
            release.run("keys", "create", name).stdout.strip() for name in ("club", "busy")
        )
        self.stranger = self.api.sign_up("Stranger")
        self.regulars = [self.api.sign_up(seat.title()) for seat in SEATS]

        self.webhook = self.new_webhook(self.club)
        self.members = [self.member(self.club, name) for name in ("Anaïs", "=Bert", "Cé", "Dirk")]
        self.ann = self.members[0]
        self.ended = self.api.table(self.members, rules={"deal_limit": 1}, deals=[MIXED])
        self.ended.play_out()
        self.running = self.api.table(self.members, deals=[MIXED])
        self.running.play(6)
        invited = [member.id for member in self.members]
        self.private = self.api.table(self.members, visibility="private", invited=invited)
        self.waiting = self.api.empty_table(self.ann, visibility="public")
        self.api.empty_table(self.stranger, visibility="public")
        ok(self.api.post("/v1/quick-match", self.ann, json={}), 201)
        self.wait_for_rest()

    def wait_for_rest(self):
        tables = (self.ended, self.running, self.private, self.waiting)
        entries = sum(ok(self.api.get(table.path, self.ann))["version"] for table in tables)
        pending = f"/v1/webhooks/{self.webhook}/deliveries?status=pending"
        wait_until(lambda: not ok(self.api.get(pending, self.club))["deliveries"], "deliveries")
        feed = "/v1/feed?limit=1000"
        wait_until(lambda: len(ok(self.api.get(feed, self.club))["items"]) == entries, "the feed")

    def member(self, app, name="Ann"):
        answer = ok(self.api.post("/v1/players", app, json={"name": name}), 201)
        return Player(answer["id"], name, answer["token"])

    def new_webhook(self, app):
        return ok(self.api.post("/v1/webhooks", app, json={"url": self.receiver_url}), 201)["id"]

    @cached_property
    def _delivered(self):
        webhook = self.new_webhook(self.busy)
        self.api.table([self.member(self.busy) for _ in SEATS])
        path = f"/v1/webhooks/{webhook}/deliveries"
        [newest, *_] = wait_until(lambda: ok(self.api.get(path, self.busy))["deliveries"])
        return {"webhook_id": webhook, "delivery_id": newest["id"]}

    def request(self, operation):
        """A request that succeeds. For a write, each call prepares a new one."""
        if operation in WRITES:
            return getattr(self, f"_{operation}")()
        ids = {"game_id": self.ended.id, "player_id": self.ann.id, "webhook_id": self.webhook}
        for_app = operation in ("list_players", "read_feed", "list_webhooks", "list_deliveries")
        query = "deal=1" if operation == "analyse_deal" else ""
        return route(operation, self.club if for_app else self.ann, None, query, deal=1, **ids)

    def _create_player(self):
        return route("create_player", self.busy, {"name": "Zoë"})

    def _rename_player(self):
        player = self.api.sign_up()
        return route("rename_player", player, {"name": "Zoë"}, player_id=player.id)

    def _erase_player(self):
        player = self.api.sign_up()
        return route("erase_player", player, player_id=player.id)

    def _create_token(self):
        player = self.api.sign_up()
        return route("create_token", player, player_id=player.id)

    def _revoke_token(self):
        player = self.api.sign_up()
        token = ok(self.api.post("/v1/players/me/tokens", player), 201)
        return route("revoke_token", player, player_id=player.id, token_id=token["id"])

    def _create_game(self):
        return route("create_game", self.regulars[0], {"rules": {"target": 61}})

    def _take_seat(self):
        table = self.api.empty_table(self.regulars[0])
        return route("take_seat", table.creator, {"cut": "aB" * 32}, game_id=table.id, seat="east")

    def _leave_seat(self):
        table = self.api.empty_table(self.regulars[0])
        ok(table.sit("east", table.creator))
        return route("leave_seat", table.creator, game_id=table.id, seat="east")

    def _act(self):
        table = self.api.table(self.regulars, deals=[MIXED])
        return route("act", table.players["north"], LOOK, game_id=table.id)

    def _cancel_game(self):
        table = self.api.empty_table(self.regulars[0])
        return route("cancel_game", table.creator, game_id=table.id)

    def _rematch(self):
        table = self.api.table(self.regulars)
        ok(table.act("north", {"type": "concede"}))
        return route("rematch", table.players["north"], game_id=table.id)

    def _join_quick_match(self):
        # One who waits for a partner is never matched with the others.
        return route("join_quick_match", self.api.sign_up(), {"partner": self.stranger.id})

    def _leave_quick_match(self):
        player = self.api.sign_up()
        ok(self.api.post("/v1/quick-match", player, json={"partner": self.stranger.id}), 201)
        return route("leave_quick_match", player)

    def _type_in_game(self):
        request = route("type_in_game", self.regulars[0]).with_header("content-type", "text/plain")
        return request.but(
            body=NOTATION.partition(b"\nDeal 2")[0].replace(b"full", b"full, deal_limit 1")
        )

    def _create_webhook(self):
        return route("create_webhook", self.busy, {"url": self.receiver_url})

    def _delete_webhook(self):
        return route("delete_webhook", self.busy, webhook_id=self.new_webhook(self.busy))

    def _resend_delivery(self):
        return route("resend_delivery", self.busy, **self._delivered)


def new_key():
    return str(uuid4())

"""The backend of the app whose games are played. It follows the feed, and takes the webhooks."""

from collections import defaultdict

from tests.chaos.clients import Client, Witness


class Backend(Client):
    def __init__(self, ports, key, receiver):
        super().__init__(ports, 0, Witness())
        self.key, self.receiver = key, receiver
        self.fed = defaultdict(list)  # each game's entries, as they came
        self.newest = None  # the hash of the entry at the cursor
        self.rewinds = 0
        self._query = ""
        self.get("POST", "/v1/webhooks", key, {"url": receiver.url})

    def read_feed(self):
        page = self.get("GET", f"/v1/feed?limit=200{self._query}", self.key)
        self._query = f"&cursor={page['next']}"
        self.rewinds += page["rewound"]
        for item in page["items"]:
            self.fed[item["game"]].append(item["entry"])
            self.newest = item["entry"]["hash"]
        return page["items"]

    def follow_feed(self, stop):
        while not stop.is_set():
            if not self.read_feed():
                stop.wait(0.1)

    def notices(self):
        """Each game's, less the repeats, which a receiver knows by their id."""
        first, by_game = {}, defaultdict(list)
        for got in list(self.receiver.got):
            first.setdefault(got.headers["webhook-id"], got.notice)
        for notice in first.values():
            by_game[notice["data"]["game"]].append(notice)
        return by_game

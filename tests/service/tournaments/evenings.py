"""A tournament as its organiser's client sees it."""

from itertools import count

from tests.harness import ok


class Evening:
    def __init__(self, api, guests=0, organiser=None, **options):
        self.api, self.organiser = api, organiser or api.sign_up("Host")
        body = {"name": "Kermis", "format": "mixer", "rounds": 2, "play": "paper"} | options
        self.created = ok(api.post("/v1/tournaments", self.organiser, json=body), 201)
        self.id, self.path = self.created["id"], f"/v1/tournaments/{self.created['id']}"
        if guests:
            names = [{"name": f"Guest {number}"} for number in range(1, guests + 1)]
            ok(self.send("POST", "/entrant-list", entrants=names), 201)

    def send(self, method, tail="", who=..., **body):
        who = self.organiser if who is ... else who
        json = {} if method in ("GET", "DELETE") else {"json": body}
        return self.api.request(method, self.path + tail, who, **json)

    def get(self, tail="", who=...):
        return ok(self.send("GET", tail, who))

    def enter(self, who=..., **body):
        return ok(self.send("POST", "/entrants", who, **body), 201)

    def draw(self):
        return ok(self.send("POST", "/rounds"), 201)

    def score(self, round, number, north_south=101, east_west=60):
        tail = f"/rounds/{round}/games/{number}/score"
        return self.send("PUT", tail, north_south=north_south, east_west=east_west)

    def play(self, rounds=1):
        scores = count(40)
        for _ in range(rounds):
            drawn = self.draw()
            for game in drawn["games"]:
                ok(self.score(drawn["round"], game["number"], 101, next(scores)))
        return self

    def standings(self):
        return {row["entrant"]: row for row in self.get("/standings")["standings"]}

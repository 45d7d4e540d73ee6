"""An online carousel of 32 clients on two real nodes, with nobody at the controls."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import httpx

from manille.infra.signing import new_key
from tests.harness import ok, wait_until
from tests.harness.api import frames
from tests.service.tournaments.evenings import Evening

ROUNDS = 2


def play(api, who, game):
    """One game, for as long as the node lasts."""
    path = f"/v1/games/{game['game']}"
    api.put(f"{path}/seats/{game['seat']}", who, json={"cut": "ab" * 32})
    with api.http.stream("GET", f"{path}/stream", headers=who.headers) as answer:
        for frame in frames(answer.iter_lines()):
            if frame.event == "view" and (actions := frame.data["legal_actions"]):
                moved = {"If-Match": f'"{frame.data["version"]}"'}
                api.post(f"{path}/actions", who, json=actions[0], headers=moved)


def client(nodes, path, who, stop):
    """Follows the tournament and plays what it is given. If its node dies, it takes the other."""
    for api in (node.api for node in nodes):
        stream, played = api.http.stream("GET", f"{path}/stream", headers=who.headers), set()
        with suppress(httpx.TransportError), stream as answer:
            for frame in frames(answer.iter_lines(), comments=True):
                if stop.is_set() or (frame.event == "tournament" and frame.data["you"]["left"]):
                    return
                place = frame.event == "tournament" and frame.data["you"]["place"]
                if place and place["game"] not in played:
                    played.add(place["game"])
                    play(api, who, place)
            return


def test_it_runs_to_its_end_with_a_no_show_a_leaver_and_a_killed_node(postgres_store, start_node):
    settings = postgres_store.settings | {"signing_key": new_key(), "cut_seconds": 1}
    nodes = [start_node(wait=False, heartbeat_seconds=1, **settings) for _ in range(2)]
    lasting, doomed = (node.start() for node in nodes)
    cup = Evening(
        lasting.api,
        format="carousel",
        rounds=ROUNDS,
        play="online",
        rules={"preset": "basic", "deal_limit": 1},
        turn_seconds=5,
        break_seconds=0,
        duplicate=True,
    )
    people = [lasting.api.sign_up() for _ in range(32)]
    ids = [cup.enter(who, cut=f"{place:064x}")["id"] for place, who in enumerate(people)]
    no_show, leaver, stop = ids[0], ids[1], Event()
    with ThreadPoolExecutor(len(people)) as threads:
        clients = [
            threads.submit(client, [doomed, lasting][place % 2 :], cup.path, who, stop)
            for place, who in enumerate(people[1:])
        ]
        try:
            cup.draw()
            wait_until(lambda: cup.get()["scores_missing"] < 22, "the first results", 240)
            doomed.kill()
            ok(cup.send("DELETE", "/entrants/me", people[1]), 204)
            wait_until(lambda: cup.get()["status"] == "finished", "the end", 480)
        finally:
            stop.set()
    for each in clients:
        each.result()

    played = {id: row["played"] for id, row in cup.standings().items()}
    assert 1 <= played.pop(leaver) < 3 * ROUNDS and no_show in played
    assert set(played.values()) == {3 * ROUNDS}
    record = cup.get("/record")
    results = [each["event"] for each in record["entries"] if each["event"]["type"] == "GameScored"]
    assert len(results) == len(record["games"]) == 24 * ROUNDS
    moves = [
        e["event"] for game in record["games"] for e in game["entries"] if "card" in e["event"]
    ]
    assert 0 < sum(move.get("auto", False) for move in moves) < len(moves) / 2
    verdict = lasting.run("verify", "-", input=cup.send("GET", "/record").text)
    assert f"{24 * ROUNDS} games are sound" in verdict.stdout, verdict.stderr
    assert lasting.run("audit").returncode == 0

"""A small installation with a game of every kind, and ways to look behind its back."""

import secrets
import shutil
from random import Random

from click.testing import CliRunner

from manille.infra.signing import load_signer
from manille.infra.stores.events import key_of
from manille.service.cli import main
from tests.harness import SEATS, Player, Store, Table, ok
from tests.service.deals import CONCEDE, MIXED

SIGNING_KEY = "5a" * 32
PUBLIC_KEY = load_signer(SIGNING_KEY).public_key
NAMES = ["Anaïs", "Bert", "Céline", "=Dirk"]
ENDED = ["finished", "typed_in", "prepared", "taken_over", "cancelled"]
RUNNING = ["rematch", "waiting", "running"]


def populate(node):
    """Gives the games' ids by kind, the app's key, and the players in seat order."""
    api, random = node.api, Random(4)
    key = node.run("keys", "create", "Kaartclub").stdout.strip()
    signed_up = [ok(api.post("/v1/players", key, json={"name": name}), 201) for name in NAMES]
    players = [Player(each["id"], each["name"], each["token"]) for each in signed_up]
    host, guest = players[0], api.sign_up("Gone")

    finished = api.empty_table(host, rules={"deal_limit": 2, "target": 1000})
    for seat, player in zip(SEATS, players, strict=True):
        ok(finished.sit(seat, player, cut=random.randbytes(32).hex()))
    finished.play_out(random.choice)
    typed_in = ok(api.post("/v1/notation", host, content=finished.get("/notation").content), 201)
    rematch = ok(api.post(f"{finished.path}/rematch", host, key="once"), 201)

    prepared = api.table(players, deals=[MIXED], rules={"deal_limit": 1})
    prepared.play_out()

    taken_over = api.table([*players[:3], guest])
    ok(api.delete(f"/v1/players/{guest.id}", guest), 204)
    ok(taken_over.act("north", CONCEDE))

    cancelled = api.empty_table(host, visibility="private", invited=[players[1].id])
    ok(api.post(f"{cancelled.path}/cancel", host))

    waiting = api.empty_table(host, visibility="public")
    ok(waiting.sit("east", players[1]))
    ok(api.delete(f"{waiting.path}/seats/east", players[1]))
    ok(waiting.sit("south", players[2]))
    ok(waiting.seat_bot("west"))

    running = api.table(players)
    running.play(9, random.choice)

    tables = {"finished": finished, "prepared": prepared, "taken_over": taken_over}
    tables |= {"cancelled": cancelled, "waiting": waiting, "running": running}
    games = {kind: table.id for kind, table in tables.items()}
    games |= {"typed_in": typed_in["id"], "rematch": rematch["id"]}
    return {"games": games, "key": key, "players": [vars(player) for player in players]}


def table_of(api, made, kind):
    players = [Player(**each) for each in made["players"]]
    return Table(api, made["games"][kind], players[0], dict(zip(SEATS, players, strict=True)))


def answers(api, made):
    """What the first player and the app can read, by path."""
    paths = [f"/v1/players/me{tail}" for tail in ("", "/games", "/tables", "/statistics")]
    paths += ["/v1/lobby", *[f"/v1/games/{game}" for game in made["games"].values()]]
    paths += made.get("paths", [])
    found = {path: ok(api.get(path, made["players"][0]["token"])) for path in paths}
    return found | {"/v1/players": ok(api.get("/v1/players", made["key"]))}


def manille(store, *arguments):
    """The command, in this process, which is quicker. A traceback fails the test."""
    runner = CliRunner(env={"MANILLE_DATABASE_URL": store.database_url})
    return runner.invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def one_error(result, exit_code):
    assert (result.exit_code, result.stderr.count("\n")) == (exit_code, 1), result.output
    return result.stderr


def file_of(store):
    return store.database_url.removeprefix("sqlite:///")


def copy_of(store, postgres):
    """Of a database that nothing has open."""
    if store.kind == "sqlite":
        copy = Store.on_sqlite()
        shutil.copy(file_of(store), file_of(copy))
        return copy
    template = store.database_url.rpartition("/")[2]
    name = f"copy_{secrets.token_hex(6)}"
    Store("postgres", postgres.url()).query(f"CREATE DATABASE {name} TEMPLATE {template}")
    return Store("postgres", postgres.url(name))


def tables_of(store):
    if store.kind == "sqlite":
        rows = store.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    else:
        rows = store.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return sorted(name for (name,) in rows)


def contents(store, tables=None):
    return {name: set(store.query(f"SELECT * FROM {name}")) for name in tables or tables_of(store)}


def tamper(store, game_id, *statements):
    """As someone who owns the database would. `{key}` is the game's key."""
    if store.kind == "sqlite":
        for (name,) in store.query("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
            store.query(f"DROP TRIGGER {name}")
    else:
        store.query("DROP FUNCTION IF EXISTS refuse_change CASCADE")
    for statement in statements:
        store.query(statement.replace("{key}", f"({key_of(game_id)})"))

from tests.harness import ok, refusal, wait_until


def report(api, table, by, about, reason="stalling"):
    return api.post(
        "/v1/reports", by, json={"game": table.id, "player": about.id, "reason": reason}
    )


def listed(app, **query):
    return ok(app.api.get("/v1/reports", app.key, params=query))


def test_the_app_reads_a_report_and_gets_one_notice(cluster, receive):
    app, receiver = cluster.app(), receive()
    webhook = app.webhook(receiver.url, types=["player.reported"])
    ann, bob = app.player(), app.player(external_id="bob")
    table = app.api.table([ann, bob, app.player(), app.player()])
    made = ok(report(app.api, table, ann, bob), 201)
    assert ok(report(cluster.two.api, table, ann, bob), 201) == made
    assert (made["reporter"], made["player"], made["game"]) == (ann.id, bob.id, table.id)
    assert listed(app)["reports"] == [made]
    assert listed(cluster.app())["reports"] == []
    data = wait_until(lambda: receiver.got)[0].notice["data"]
    assert (data["report"], data["reported_for"]) == (made["id"], "stalling")
    assert (data["player"], data["external_id"]) == (bob.id, "bob")
    assert len(app.deliveries(webhook)) == 1
    assert made["game"] in cluster.one.run("players", "reports", "--", bob.id).stdout


def test_reports_come_in_pages_and_go_to_the_players_app_and_the_games(cluster):
    hosts, guests, api = cluster.app(), cluster.app(), cluster.one.api
    ann, guest, stranger, bob = hosts.player(), guests.player(), api.sign_up(), hosts.player()
    table = api.table([ann, guest, stranger, bob])
    made = [ok(report(api, table, ann, about), 201) for about in (guest, stranger, bob)]
    first = listed(hosts, limit=2)
    rest = listed(hosts, limit=2, cursor=first["next"])
    assert rest["next"] is None
    assert first["reports"] + rest["reports"] == made[::-1]
    assert listed(guests)["reports"] == listed(hosts, player=guest.id)["reports"] == made[:1]


def test_only_one_who_sits_at_a_game_reports_another_who_does(cluster):
    api = cluster.one.api
    table, outsider = api.table(), api.sign_up()
    ann, bob = table.players["north"], table.players["east"]
    assert refusal(report(api, table, outsider, bob)) == (403, "not_seated")
    for about, reason in ((outsider, "other"), (ann, "other"), (bob, "smells")):
        assert refusal(report(api, table, ann, about, reason)) == (400, "invalid_request")

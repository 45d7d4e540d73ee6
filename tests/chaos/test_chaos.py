from tests.chaos.cluster import cluster
from tests.chaos.faults import FAILOVERS, FAULTS, Fault
from tests.chaos.run import run
from tests.deploy.backups import copy_files, put_back


def test_fifty_games_stay_exact_while_nodes_postgres_and_redis_fail():
    with cluster() as servers:
        report = run(servers, FAULTS, seed=1, games=50)
    assert report.findings == []
    assert report.counts["acknowledged"] >= 50 * 33
    for felt in ("refused", "503", "lost answer", "broken connection", "stream resumed"):
        assert report.counts[felt], f"The run proves little: {report.counts}"


def test_games_the_feed_and_webhooks_agree_with_the_database_through_failovers():
    with cluster(replicated=True) as servers:
        report = run(servers, FAILOVERS, seed=1, games=8)
    assert report.findings == []
    for felt in ("undone by a lagging standby", "503", "feed entries", "webhooks"):
        assert report.counts[felt], f"The run proves little: {report.counts}"


def test_the_checker_sees_a_database_that_forgets_moves_and_keys():
    copies = []

    def betray(servers, dice):
        """First a copy is taken. Later it is put back, and keys are no longer kept.

        Nor are any rows of the outbox.
        """
        if not copies:
            copies.append(copy_files(servers.postgres))
            return
        put_back(servers.postgres, copies[0])
        servers.store.query(
            "CREATE FUNCTION forget() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'"
        )
        for table in ("idempotency", "feed", "deliveries"):
            servers.store.query(
                f"""CREATE TRIGGER forget BEFORE INSERT ON {table}
                    FOR EACH ROW EXECUTE FUNCTION forget()"""
            )

    with cluster() as servers:
        report = run(servers, {"betray": Fault(betray)}, seed=1, games=6, rounds=2, patience=1)
    assert {kind for kind, _ in report.findings} >= {
        "an acknowledged move is missing",
        "a refused or doubled move is stored",
        "a listener did not get the stream once and in order",
        "the feed did not give each entry once and in order",
        "a webhook was not sent",
    }

"""Many phones on one address."""


def test_a_sign_up_that_gets_429_is_sent_again(visit):
    ann = visit().open()
    ann.expected_errors.append("429")
    refused = {"status": 429, "json": {"code": "rate_limited", "detail": "Too many sign-ups"}}
    ann.page.route("**/v1/players", lambda route: route.fulfill(**refused), times=2)
    ann.start("Ann", "Play against three bots")
    first, *again = ann.posted("/players")
    assert [each.headers["idempotency-key"] for each in again] == [
        first.headers["idempotency-key"]
    ] * 2

"""Playing: tables, seats, actions and views."""

from msgspec import Struct

from manille.domain.actions import Action
from manille.domain.rules import PRESETS, Preset, Rules
from manille.domain.seats import Seat
from manille.domain.view import View
from manille.service.games import play
from manille.service.games.schemas import NewGame, SeatRequest, StreamQuery, ViewQuery
from manille.service.http.call import Call
from manille.service.http.operation import operation
from manille.service.http.parsing import parse_if_match, parse_last_event_id
from manille.service.http.replies import Streamed, Write
from manille.service.live.follow import DEFAULT_WAIT_SECONDS, wait_past
from manille.service.runtime.ids import Id

_UNBUFFERED = (
    (b"cache-control", b"private, no-cache, no-transform"),
    (b"vary", b"Authorization, Manille-Player"),
    (b"x-accel-buffering", b"no"),
)


class NamedRules(Struct):
    """A preset, with every option resolved."""

    name: Preset
    rules: Rules


class PresetList(Struct):
    """The presets, and the one that a game gets unless it names another."""

    presets: list[NamedRules]
    default: Preset


@operation("GET /v1/presets")
async def list_presets(call: Call) -> PresetList:
    """List the presets of house rules.

    A game names one as `rules.preset`, and may change any option on top of it.
    """
    return PresetList([NamedRules(*preset) for preset in PRESETS.items()], "full")


@operation("POST /v1/games", who="known", status=201)
async def create_game(call: Call, body: NewGame) -> View:
    """Lay a table.

    The creator need not sit. The game's secret is sealed now, before anyone cuts.
    """
    return await call.view(await call.node.tables.create(call.caller, body, call.once))


@operation("GET /v1/games/{game_id}", errors="not_found")
async def get_game(call: Call, game_id: Id, query: ViewQuery) -> View:
    """See the table, now, in the past or once it changes.

    A seated player sees their own hand, and nobody sees another's. With `at`, this is the view
    that you had at that version, with today's names. With `after`, it is a long poll: the answer
    comes once the version passes `after`, or as it stands after `wait` seconds.
    """
    stream = await call.game(game_id)
    wait = DEFAULT_WAIT_SECONDS if query.wait is None else query.wait
    if query.at is not None:
        stream = await call.node.past.at(stream, query.at)
    elif query.after is not None and stream.version <= query.after and wait:
        with call.listen(stream) as listener:
            stream = await wait_past(listener, query.after, wait, call.authenticate)
    return await call.view(stream)


@operation("GET /v1/games/{game_id}/stream", errors="not_found", media_type="text/event-stream")
async def stream_game(call: Call, game_id: Id, query: StreamQuery) -> Streamed:
    """Follow a game as server-sent events, until it ends.

    Each entry after `Last-Event-ID`, or else after `after`, comes once and in order as a frame
    `event: entry` whose `id` is its version. Your view follows each batch of entries as a frame
    `event: view`, and comes once on connecting. Comments keep an idle stream open. If the stream
    closes before the game has ended, connect again with the last version that you got.
    """
    after = parse_last_event_id(call.headers.get(b"last-event-id"), query.after)
    stream = await call.game(game_id)

    async def run(write: Write) -> None:
        with call.listen(stream) as listener:
            await call.node.follower.follow(listener, after, call.authenticate, write)

    return Streamed(run, b"text/event-stream; charset=utf-8", _UNBUFFERED)


@operation(
    "PUT /v1/games/{game_id}/seats/{seat}",
    who="known",
    errors="not_found seat_taken already_seated game_over",
)
async def take_seat(call: Call, game_id: Id, seat: Seat, body: SeatRequest) -> View:
    """Sit down, or seat a bot.

    The fourth seat starts the game. Your `cut` goes into every shuffle, so the server cannot have
    picked the cards. Only the game's creator, or their app, can seat a bot.
    """
    stream = await call.node.tables.sit(call.caller, game_id, seat, body, call.once)
    return await call.view(stream)


@operation(
    "DELETE /v1/games/{game_id}/seats/{seat}",
    who="known",
    errors="not_found not_seated wrong_phase game_over",
)
async def leave_seat(call: Call, game_id: Id, seat: Seat) -> View:
    """Leave your seat, before the game starts.

    The game's creator can also send a bot away.
    """
    return await call.view(await call.node.tables.leave(call.caller, game_id, seat))


@operation(
    "POST /v1/games/{game_id}/actions",
    who="player",
    errors="not_found not_seated stale_version game_not_started game_over not_your_turn "
    "wrong_phase trump_not_allowed card_not_in_hand must_follow_suit must_beat must_cut "
    "must_overcut must_not_undercut",
)
async def act(call: Call, game_id: Id, body: Action) -> View:
    """Call, tap, pass, play a card or concede.

    Post any item of your view's `legal_actions` as it is. The answer comes once the move is
    durable, and is your view after it. A refused action changes nothing.
    """
    expected = parse_if_match(call.headers.get(b"if-match"))
    stream = await play.act(call.node.writer, game_id, call.caller, body, call.once, expected)
    return await call.view(stream)


@operation("POST /v1/games/{game_id}/cancel", who="known", errors="not_found wrong_phase game_over")
async def cancel_game(call: Call, game_id: Id) -> View:
    """Cancel a table that has not started.

    For the game's creator, or their app.
    """
    return await call.view(await call.node.tables.cancel(call.caller, game_id, call.once))


@operation(
    "POST /v1/games/{game_id}/rematch",
    who="player",
    status=201,
    errors="not_found not_seated wrong_phase game_not_started",
)
async def rematch(call: Call, game_id: Id) -> View:
    """Play the same table again.

    Every player who asks gets the same new game, and the others find it among their tables. It has
    the same rules and bots, and each player's seat is kept for them: take it, with a new cut.
    """
    return await call.view(await call.node.tables.rematch(call.caller, game_id, call.once))

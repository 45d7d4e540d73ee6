"""Every way in which the new code may answer otherwise than the release.

New routes and schemas need no entry, and neither does a schema that is spelt otherwise but says
the same of the wire (see shapes.py). Any other addition gets a line here. No entry under
"Additions" excuses a released field that changes or goes.
"""

import json

# Additions

# A released schema's name, and its new fields: "Problem": {"message", "params"}. What a new field
# holds needs no entry. A new field of a request must be optional.
ADDED_FIELDS: dict[str, set[str]] = {
    "ViewFrame": {"id"},
    "FeedPage": {"epoch", "rewound"},
    "Rules": {"en_face", "double_tap_no_trump", "turned_card"},
    "HouseRules": {"en_face", "double_tap_no_trump", "turned_card"},
    "Calls": {"named_by", "turned_card"},
    "Analysis": {"named_by", "turned_card"},
    "Statistics": {"choices_passed"},
    "ScoredDeal": {"turned_points"},
    "GameCreated": {"tournament", "absence", "held"},
    "Dealt": {"turned_card"},
    "View": {
        "absence",
        "tournament",
        "away",
        "stalled_by",
        "points",
        "why_not",
        "reserved",
        "rematch_of",
        "invited",
        "turned_card",
    },
    "NewGame": {"absence", "reserved", "metadata"},
    "TicketRequest": {"absence"},
    "GameSummary": {"stalled_by", "metadata", "invited_by", "kept_seat"},
    "OpenTrick": {"auto"},
    **{
        f"Game{name}Data": {"metadata", "external_ids"}
        for name in ("YourTurn", "Started", "DealScored", "Ended")
    },
    "Event": {"how"},
    "KnownEvent": {"how"},
    "Webhook": {"only_absent"},
    "NewWebhook": {"only_absent"},
    "WebhookRequest": {"only_absent"},
    "Problem": {"message", "params"},
}

# In lower case: headers of answers or requests, and names in Vary.
ADDED_HEADERS: set[str] = {"etag", "manille-skipped-lines", "content-language"}
ADDED_TO_VARY: set[str] = {"accept-encoding", "accept-language"}

# Methods that a released path takes now, and refused then.
ADDED_METHODS: dict[str, set[str]] = {"/v1/games": {"GET", "HEAD"}}

# Names in the list of presets.
ADDED_PRESETS: set[str] = {"french"}

# The `event` of frames in a stream.
ADDED_FRAMES: set[str] = {"presence", "rewound"}

# The `type` of notices. A webhook gets them only if it asks, so their data may have any shape.
ADDED_NOTICES: set[str] = {
    "game.invited",
    "game.matched",
    "game.rematch",
    "player.erased",
    "player.reported",
    "tournament.round",
}

# Names in /metrics.
ADDED_METRICS: set[str] = set()

# Anything else that the failing test of the OpenAPI document prints as "added", as a pattern for
# fnmatch: "paths /v1/lobby get parameters preset", or "SeatRequest.* type null".
ADDED_TO_DOCUMENT: set[str] = {
    "KnownEvent.type value TimeUp",
    "*Event.deal_limit",
    *(
        f"KnownErrorCode value {code}"
        for code in ("already_entered", "scores_missing", "too_few_entrants", "tournament_*")
    ),
    *(f"KnownNoticeType value {kind}" for kind in ADDED_NOTICES),
    *(f"WebhookRequest.types.items value {kind}" for kind in ADDED_NOTICES),
    *(f"KnownEvent.type value {name}" for name in ("Invited", "Uninvited")),
    *(
        f"paths {path} get {part}"
        for path in ("/v1/players/{player_id}/tables", "/v1/quick-match")
        for part in ("parameters */If-None-Match", "parameters wait", "responses 304")
    ),
    "KnownEndReason value voided",
    *(f"KnownEvent.type value {name}" for name in ("SeatAway", "SeatBack")),
    "paths /v1/games/{game_id}/notation get parameters language",
    "paths /v1/games/{game_id}/scoresheet.csv get parameters spreadsheet",
    "paths /v1/players/{player_id}/statistics get parameters rated",
    # In a request, null means "not given".
    *(f"{name}.* type null" for name in ("ChooseTrump", "HouseRules", "NewGame", "SeatRequest")),
    *(f"{name}.* type null" for name in ("SignUp", "TicketRequest", "WebhookRequest")),
    "KnownErrorCode value suspended",
    "paths * responses 403 x-error-codes suspended",
    "Action.* type null",
    "HouseRules type null",
    *(f"*[Pp]reset value {name}" for name in ADDED_PRESETS),
    "LegalAction.blind type null",
    '* format "double"',
    "webhooks notice post tags notices",
    "webhooks notice post x-internal",
    "paths /v1/games/{game_id}/* get parameters */If-None-Match",
    "paths /v1/games/{game_id}/* get responses 200 headers ETag",
    "paths /v1/games/{game_id}/* get responses 304",
    "paths /v1/games/{game_id}/cancel post parameters */If-Match",
    "paths /v1/games/{game_id}/cancel post responses 412",
    "paths /v1/games/{game_id}/seats/{seat} * parameters */If-Match",
    "paths /v1/games/{game_id}/seats/{seat} * responses 412",
    "paths /v1/games/{game_id}/stream get responses 204",
}


# Mended faults

# Places where the release's document was wrong, as patterns for fnmatch. Say why beside each.
MENDED_IN_DOCUMENT: set[str] = {
    "webhooks notice post tags apps",  # generated clients lost the routes that have this tag
}

# (operation, oddity): the status that it gets now. Either may be a pattern for fnmatch.
MENDED_STATUSES: dict[tuple[str, str], int] = {
    # The release ignored If-Match on all but moves.
    ("take_seat", "If-Match: stale*"): 412,
    ("leave_seat", "If-Match: stale*"): 412,
    ("cancel_game", "If-Match: stale*"): 412,
    # It refused null for an optional field.
    ("create_game", 'body b\'{"rules": null}*'): 201,
    ("create_game", 'body b\'{"rules": {"target": null}}*'): 201,
    # With no id this is GET /v1/games, which is now an app's list.
    ("get_game", "{game_id} is ''"): 403,
    # It read an unescaped plus as a space.
    ("list_games", "?*=2020-12-01T10:00:00+01:00"): 200,
    # It sent the last view again and again to an EventSource that already had it.
    ("stream_game", "Last-Event-ID: that of the last view"): 204,
}


def mend(request, answer):
    """Turn the release's answer into what it should have been."""
    if "allow" in answer.headers:
        answer.headers["allow"] += "".join(f", {m}" for m in ADDED_METHODS.get(request.path, ()))
    is_stream = answer.headers.get("content-type", "").startswith("text/event-stream")
    if is_stream and (last := last_view_id(answer.body)):
        before, frame, view = answer.body.rpartition(b"event: view\n")
        answer.body = b"%bid: %b\n%b%b" % (before, last.encode(), frame, view)
    if request.path.rstrip("/").endswith("/tables") and answer.body.startswith(b'{"games"'):
        answer.body = json.dumps(running_games_first(answer.json())).encode()


def running_games_first(tables):
    """The release put invitations before running games, which they could push off the list."""
    games = sorted(
        tables["games"],
        key=lambda game: (not game["your_turn"], game["status"] != "playing", not game["you"]),
    )
    return tables | {"games": games}


def last_view_id(stream):
    """The id that the last view of a game that has ended now has."""
    view = json.loads(stream.rpartition(b"event: view\ndata: ")[2])
    return f"0{view['version']}" if view["status"] in ("finished", "abandoned") else None

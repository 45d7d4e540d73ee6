-- == The log of ended games ==

-- The log of ended games, ordered like the feed. A game is signed when it ends or is imported, so a
-- trigger on signatures also catches the games that older nodes end.
CREATE TABLE ended_games (
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    game_key bigint  NOT NULL UNIQUE,
    PRIMARY KEY (epoch, txid, game_key)
) WITHOUT ROWID;

-- How far each projection has read that log.
CREATE TABLE log_positions (
    name     text    PRIMARY KEY,
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    last_key bigint  NOT NULL
);

-- Games that have ended already come first, by their time.
INSERT INTO ended_games (epoch, txid, game_key)
SELECT -1, coalesce((SELECT at FROM events e WHERE e.game_key = s.game_key
                     ORDER BY version DESC LIMIT 1), 0), s.game_key
FROM signatures s;

-- Writers take turns here, so a counter is their order.
CREATE TRIGGER log_ended_game AFTER INSERT ON signatures
WHEN NOT EXISTS (SELECT 1 FROM ended_games WHERE game_key = NEW.game_key)
BEGIN
    INSERT INTO ended_games (epoch, txid, game_key)
    SELECT feed_epoch,
           1 + coalesce((SELECT max(txid) FROM ended_games WHERE epoch = feed_epoch), 0),
           NEW.game_key
    FROM installation;
END;

-- == Failover ==

-- A node writes here to find out whether it can write.
CREATE TABLE write_probe (
    id     integer PRIMARY KEY,
    at     bigint  NOT NULL,
    filler blob
);

-- == The fence ==

-- A game's `format` is what it needs of a node. The first release knows only format 1,
-- and none of these columns: it moves `version` without `fenced_version`, which the check refuses,
-- and it looks for work in `wake_at` alone.
ALTER TABLE games ADD COLUMN format integer NOT NULL DEFAULT 1;
ALTER TABLE games ADD COLUMN fenced_wake_at bigint;
ALTER TABLE games ADD COLUMN fenced_version integer CONSTRAINT made_by_a_newer_version
    CHECK (format = 1 OR coalesce(fenced_version, 0) = version AND wake_at IS NULL);
CREATE INDEX games_fenced_due ON games (fenced_wake_at) WHERE fenced_wake_at IS NOT NULL;

-- Its lobby leaves out the tables whose rules it would show wrongly.
ALTER TABLE listings ADD COLUMN in_fenced_lobby boolean NOT NULL DEFAULT false;
CREATE INDEX listings_whole_lobby ON listings (created_at, game_key)
    WHERE in_lobby OR in_fenced_lobby;

-- It matches the tickets whose game_id is null, so those for later formats wait with an empty one.
ALTER TABLE tickets ADD COLUMN format integer NOT NULL DEFAULT 1;
CREATE INDEX tickets_all_waiting ON tickets (created_at) WHERE coalesce(game_id, '') = '';

-- == House rules ==

-- Both are NULL where the dealer named trump.
ALTER TABLE deal_results ADD COLUMN passed_to text;
ALTER TABLE deal_results ADD COLUMN turned_points integer;

-- == At the table ==

-- What a game's creator noted about it, as a JSON object. `owner` is the creator, unless the game is
-- an app's: erasing them erases it.
CREATE TABLE game_metadata (
    game_key bigint PRIMARY KEY,
    owner    text,
    entries  text   NOT NULL
);
CREATE INDEX game_metadata_owner ON game_metadata (owner) WHERE owner IS NOT NULL;

-- Who is listening to which game. Each node writes its own rows and numbers its writes, and its
-- rows count for as long as it keeps `seen_at` fresh.
CREATE TABLE presence_nodes (
    id      text   PRIMARY KEY,
    seen_at bigint NOT NULL,
    serial  bigint NOT NULL
);
CREATE TABLE presence (
    game_key bigint NOT NULL,
    serial   bigint NOT NULL,
    node     text   NOT NULL,
    players  text   NOT NULL,  -- separated by spaces
    PRIMARY KEY (game_key, node)
);
CREATE INDEX presence_changes ON presence (node, serial);

-- == Between games ==

-- Whose home screen has changed. Triggers write it, so it has what older nodes do too.
CREATE TABLE home_changes (
    txid      integer PRIMARY KEY,  -- writers take turns, so a counter is their order
    player_id text    NOT NULL,
    topic     text    NOT NULL  -- tables, ticket or rounds
);

CREATE VIEW home_horizon AS
SELECT 1 + coalesce((SELECT max(txid) FROM home_changes), 0) AS next_txid, '[]' AS running;

-- Only a game that has been on an open home screen notes its turns and scores.
ALTER TABLE games ADD COLUMN followed boolean NOT NULL DEFAULT false;

CREATE TRIGGER note_turn AFTER UPDATE OF turn ON games
WHEN NEW.followed AND OLD.turn IS NOT NEW.turn
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.key AND seat IN (OLD.turn, NEW.turn);
END;

CREATE TRIGGER note_listing AFTER UPDATE ON listings
WHEN (SELECT followed FROM games WHERE key = NEW.game_key)
BEGIN
    INSERT INTO home_changes (player_id, topic)
    SELECT player_id, 'tables' FROM participants
    WHERE game_key = NEW.game_key AND standing <> 'gone';
END;

CREATE TRIGGER note_new_participant AFTER INSERT ON participants
WHEN NEW.standing IN ('invited', 'waiting', 'playing')
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'tables');
END;

CREATE TRIGGER note_participant AFTER UPDATE ON participants
WHEN OLD.standing <> NEW.standing
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'tables');
END;

CREATE TRIGGER note_new_ticket AFTER INSERT ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'ticket');
END;

CREATE TRIGGER note_ticket AFTER UPDATE OF game_id ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (NEW.player_id, 'ticket');
END;

CREATE TRIGGER note_ticket_gone AFTER DELETE ON tickets
BEGIN
    INSERT INTO home_changes (player_id, topic) VALUES (OLD.player_id, 'ticket');
END;

-- Where each player is in the latest round of each tournament that they play in.
CREATE TABLE round_calls (
    player_id  text NOT NULL,
    tournament text NOT NULL,
    body       text NOT NULL,  -- JSON
    PRIMARY KEY (player_id, tournament)
);
CREATE INDEX round_calls_of_tournament ON round_calls (tournament);

ALTER TABLE webhooks ADD COLUMN only_absent boolean NOT NULL DEFAULT false;

-- Under `only_absent`, the notice of each game's latest turn, until it is due.
CREATE TABLE held_turns (
    game_key   bigint NOT NULL,
    created_at bigint NOT NULL,
    look_at    bigint NOT NULL,
    webhook_id text   NOT NULL,
    notice_id  text   NOT NULL,
    payload    text   NOT NULL,
    PRIMARY KEY (game_key, webhook_id)
);
CREATE INDEX held_turns_due ON held_turns (look_at);

-- == Keeping order ==

-- Older nodes insert into apps and api_keys without naming columns, so nothing here adds one
-- to those.

CREATE TABLE blocks (
    player_id  text   NOT NULL REFERENCES players,
    other_id   text   NOT NULL,  -- no reference: its lock could deadlock two who block each other
    created_at bigint NOT NULL,
    PRIMARY KEY (player_id, other_id)
);
CREATE INDEX blocks_against ON blocks (other_id);

CREATE TABLE reports (
    id         text   PRIMARY KEY,
    reporter   text,  -- null once erased
    player_id  text   NOT NULL,
    game_id    text   NOT NULL,
    reason     text   NOT NULL,
    player_app text,
    game_app   text,
    created_at bigint NOT NULL
);
CREATE INDEX reports_by ON reports (reporter, created_at);
CREATE INDEX reports_about ON reports (player_id, created_at, id);
CREATE INDEX reports_of_player_app ON reports (player_app, created_at, id);
CREATE INDEX reports_of_game_app ON reports (game_app, created_at, id);

-- By a keyed digest of the player's outside id, so that a suspension outlives their erasure.
CREATE TABLE suspensions (
    digest       text   PRIMARY KEY,
    suspended_at bigint NOT NULL,
    player_id    text  -- only until the player is sure to be away at all their tables
);
CREATE INDEX suspensions_unsettled ON suspensions (player_id) WHERE player_id IS NOT NULL;

-- Games that were voided after their end. Their records are signed, so this is no event.
CREATE TABLE voided_games (
    game_key  bigint PRIMARY KEY,
    voided_at bigint NOT NULL
);

-- Who suspended, reinstated or voided. `key_id` is null for the operator.
CREATE TABLE rulings (
    id        text   PRIMARY KEY,
    ruled_at  bigint NOT NULL,
    action    text   NOT NULL,
    key_id    text,
    player_id text,
    game_id   text
);
CREATE INDEX rulings_about ON rulings (player_id) WHERE player_id IS NOT NULL;

CREATE TABLE app_settings (
    app_id       text    PRIMARY KEY REFERENCES apps,
    own_tables   boolean NOT NULL,
    own_accounts boolean NOT NULL
);

-- Each app's games. A trigger writes it, so it also has those of older nodes and of imports.
CREATE TABLE app_games (
    game_key   bigint PRIMARY KEY,
    app_id     text   NOT NULL,
    created_at bigint NOT NULL
);
CREATE INDEX app_games_newest ON app_games (app_id, created_at, game_key);

CREATE TRIGGER note_app_game AFTER INSERT ON events
WHEN NEW.version = 1
BEGIN
    INSERT OR IGNORE INTO app_games (game_key, app_id, created_at)
    SELECT NEW.game_key, json_extract(NEW.body, '$.app'), NEW.at WHERE json_valid(NEW.body);
END;

-- OR IGNORE leaves out the games of no app.
INSERT OR IGNORE INTO app_games (game_key, app_id, created_at)
SELECT g.key, json_extract(e.body, '$.app'), e.at
FROM games g CROSS JOIN events e ON e.game_key = g.key AND e.version = 1 WHERE json_valid(e.body);

-- A voided game moves to the end of the log of ended games, so that its readers get it again.
CREATE TRIGGER log_voided_game AFTER INSERT ON voided_games
BEGIN
    UPDATE ended_games
    SET epoch = (SELECT feed_epoch FROM installation),
        txid = 1 + coalesce((SELECT max(txid) FROM ended_games
                             WHERE epoch = (SELECT feed_epoch FROM installation)), 0)
    WHERE game_key = NEW.game_key;
END;

-- == Tournaments ==

-- Their streams have tables of their own, so that no older node takes one for a game.
-- The first two have the columns of `games` and `events`, since the same append writes both.

CREATE TABLE tournaments (
    key            bigint  PRIMARY KEY,
    wake_at        bigint,  -- no later than the next bell, or the next draw that happens by itself
    fenced_wake_at bigint,
    version        integer NOT NULL,
    fenced_version integer,
    format         integer NOT NULL DEFAULT 1,
    hash           blob    NOT NULL,
    turn           text,
    id             text    NOT NULL
);
CREATE INDEX tournaments_due ON tournaments (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX tournaments_fenced_due ON tournaments (fenced_wake_at)
    WHERE fenced_wake_at IS NOT NULL;

CREATE TABLE tournament_events (
    game_key bigint  NOT NULL,  -- the tournament's key
    at       bigint  NOT NULL,
    version  integer NOT NULL,
    hash     blob    NOT NULL,
    body     text    NOT NULL,
    sealed   text,
    PRIMARY KEY (game_key, version)
);

-- A correction after the end is signed again.
CREATE TABLE tournament_signatures (
    tournament_key bigint  NOT NULL,
    version        integer NOT NULL,
    public_key     text    NOT NULL,
    value          text    NOT NULL,
    PRIMARY KEY (tournament_key, version)
);

-- All free text, which stays outside the events so that it can be erased.
CREATE TABLE tournament_names (
    tournament_key bigint NOT NULL,
    subject        text   NOT NULL,  -- an entrant's id, a club's, or "name" or "season"
    name           text   NOT NULL,
    typed_by       text,
    PRIMARY KEY (tournament_key, subject)
);
CREATE INDEX tournament_names_typed_by ON tournament_names (typed_by);

-- Projections, which `manille rebuild` makes again from the events.

CREATE TABLE tournament_listings (
    tournament_key bigint  PRIMARY KEY,
    created_at     bigint  NOT NULL,
    is_public      boolean NOT NULL,
    owner          text    NOT NULL,  -- the player or app who made it
    summary        text    NOT NULL,
    standings      text  -- once it has ended
);
CREATE INDEX tournament_listings_public ON tournament_listings (created_at, tournament_key)
    WHERE is_public;
CREATE INDEX tournament_listings_owner ON tournament_listings (owner, created_at);

CREATE TABLE tournament_members (
    tournament_key bigint NOT NULL,
    created_at     bigint NOT NULL,
    member         text   NOT NULL,  -- a player who organises or has entered, or the app
    PRIMARY KEY (tournament_key, member)
);
CREATE INDEX tournament_members_newest ON tournament_members (member, created_at, tournament_key);

-- The games of a duplicate round, until it has ended at every table.
CREATE TABLE withheld_games (
    game_key       bigint PRIMARY KEY,
    tournament_key bigint NOT NULL
);
CREATE INDEX withheld_games_tournament ON withheld_games (tournament_key);

CREATE TRIGGER tournament_events_no_update BEFORE UPDATE ON tournament_events
BEGIN SELECT RAISE(ABORT, 'tournament_events are append-only'); END;
CREATE TRIGGER tournament_events_no_delete BEFORE DELETE ON tournament_events
BEGIN SELECT RAISE(ABORT, 'tournament_events are append-only'); END;
CREATE TRIGGER tournament_events_no_replace BEFORE INSERT ON tournament_events
WHEN EXISTS (SELECT 1 FROM tournament_events
             WHERE game_key = NEW.game_key AND version = NEW.version)
BEGIN SELECT RAISE(ABORT, 'tournament_events are append-only'); END;
CREATE TRIGGER tournament_signatures_no_update BEFORE UPDATE ON tournament_signatures
BEGIN SELECT RAISE(ABORT, 'tournament_signatures are append-only'); END;
CREATE TRIGGER tournament_signatures_no_delete BEFORE DELETE ON tournament_signatures
BEGIN SELECT RAISE(ABORT, 'tournament_signatures are append-only'); END;
CREATE TRIGGER tournament_signatures_no_replace BEFORE INSERT ON tournament_signatures
WHEN EXISTS (SELECT 1 FROM tournament_signatures
             WHERE tournament_key = NEW.tournament_key AND version = NEW.version)
BEGIN SELECT RAISE(ABORT, 'tournament_signatures are append-only'); END;

-- A trigger, so that it also holds for a player whom an older node erases.
CREATE TRIGGER erase_tournament_names AFTER UPDATE OF name ON players WHEN NEW.name IS NULL
BEGIN DELETE FROM tournament_names WHERE typed_by = NEW.id; END;

-- == Ratings ==

-- The tables that quick match laid. A game's events do not show whether two came as a pair, so this
-- is a fact beside them, which an export carries. A trigger writes it, for older nodes too.
CREATE TABLE quick_matches (
    game_id text    PRIMARY KEY,
    paired  boolean NOT NULL
);

-- The rest is a projection of the log of ended games.
CREATE TABLE rated_seats (
    game_key  bigint NOT NULL,
    ended_at  bigint NOT NULL,
    mu        integer,  -- the player's skill after the game; null until it is worked out
    sigma     integer,
    games     integer,
    seat      text   NOT NULL,
    player_id text   NOT NULL,
    result    text   NOT NULL,
    PRIMARY KEY (game_key, seat)
);
CREATE INDEX rated_seats_of_player ON rated_seats (player_id, ended_at, game_key);

-- Rated games whose skills must be worked out, or worked out again.
CREATE TABLE stale_ratings (
    ended_at bigint NOT NULL,
    game_key bigint NOT NULL,
    PRIMARY KEY (ended_at, game_key)
);

CREATE TABLE ratings (
    player_id text    PRIMARY KEY,
    board     text    NOT NULL,  -- the player's app, or empty
    rating    integer NOT NULL,
    games     integer NOT NULL
);
CREATE INDEX ratings_leaderboard ON ratings (board, rating, player_id);

-- How many players have each rating, so that a rank is a sum over ratings and not over players.
CREATE TABLE rating_counts (
    board   text    NOT NULL,
    rating  integer NOT NULL,
    total   integer NOT NULL,
    PRIMARY KEY (board, rating)
);

CREATE TRIGGER note_quick_match AFTER UPDATE OF game_id ON tickets
WHEN NEW.game_id <> ''
BEGIN
    INSERT INTO quick_matches (game_id, paired) VALUES (NEW.game_id, NEW.partner IS NOT NULL)
    ON CONFLICT (game_id) DO UPDATE SET paired = true WHERE excluded.paired;
END;

-- An erased player leaves the leaderboard, whichever node erases them.
CREATE TRIGGER unrank_erased AFTER UPDATE OF name ON players
WHEN NEW.name IS NULL
BEGIN
    UPDATE rating_counts SET total = total - 1
    WHERE (board, rating) = (SELECT board, rating FROM ratings WHERE player_id = NEW.id);
    DELETE FROM ratings WHERE player_id = NEW.id;
END;

-- == Luck and fair play ==

-- Projections of the log of ended games, which `manille rebuild` makes again.

-- The games that are in the totals, so that voiding one takes back just what it added.
CREATE TABLE weighed_games (game_key bigint PRIMARY KEY);

CREATE TABLE luck (
    player_id   text   PRIMARY KEY,
    deals       bigint NOT NULL,
    card_points bigint NOT NULL,
    manilles    bigint NOT NULL,
    long_suits  bigint NOT NULL
);

-- Two partners, in the order of their ids. `app_id` is set if both are that app's players.
CREATE TABLE pairs (
    player_id  text             NOT NULL,
    partner_id text             NOT NULL,
    app_id     text,
    last_place integer          NOT NULL,  -- in pair_games
    deals      integer          NOT NULL,
    p_value    double precision NOT NULL,
    ledger     text             NOT NULL,
    evidence   text             NOT NULL,
    PRIMARY KEY (player_id, partner_id)
);
CREATE INDEX pairs_partner ON pairs (partner_id);
CREATE INDEX pairs_ranked ON pairs (p_value, player_id, partner_id);
CREATE INDEX pairs_of_app ON pairs (app_id, p_value, player_id, partner_id)
    WHERE app_id IS NOT NULL;

-- What each game added to a pair, in order, to add up again when one of them is voided.
CREATE TABLE pair_games (
    player_id  text    NOT NULL,
    partner_id text    NOT NULL,
    place      integer NOT NULL,
    game_key   bigint  NOT NULL,
    body       text    NOT NULL,
    PRIMARY KEY (player_id, partner_id, place)
);
CREATE INDEX pair_games_partner ON pair_games (partner_id);

-- A trigger, so that it also holds for a player whom an older node erases. It fires again when the
-- erasure is finished, for a game that was being counted meanwhile.
CREATE TRIGGER erase_luck_and_pairs AFTER UPDATE OF name, leaving_since ON players
WHEN NEW.name IS NULL
BEGIN
    DELETE FROM luck WHERE player_id = NEW.id;
    DELETE FROM pairs WHERE player_id = NEW.id OR partner_id = NEW.id;
    DELETE FROM pair_games WHERE player_id = NEW.id OR partner_id = NEW.id;
END;

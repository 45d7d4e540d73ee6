-- Times are milliseconds since 1970. A game_key is 64 bits of the SHA-256 of the game's id.

CREATE TABLE installation (
    secret     text    NOT NULL,
    feed_epoch integer NOT NULL,
    -- The transaction that wrote this row. It stops matching xmin after a dump and restore.
    feed_xid   bigint  NOT NULL
);

-- Games. Their events are the truth.

CREATE TABLE games (
    key     bigint  PRIMARY KEY,
    wake_at bigint,  -- no later than the game's next deadline, bot turn or abandonment
    version integer NOT NULL,
    hash    bytea   NOT NULL,
    turn    text,
    id      text    NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX games_due ON games (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE events (
    game_key bigint  NOT NULL,
    at       bigint  NOT NULL,
    version  integer NOT NULL,
    hash     bytea   NOT NULL,
    body     text    NOT NULL,  -- the JSON that was hashed; jsonb would rewrite it
    sealed   text,
    PRIMARY KEY (game_key, version)
);

CREATE TABLE signatures (
    game_key   bigint PRIMARY KEY,
    public_key text   NOT NULL,
    value      text   NOT NULL
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% are append-only', TG_TABLE_NAME;
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON signatures
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE TABLE signing_keys (
    public_key text   PRIMARY KEY,
    first_used bigint NOT NULL
);

-- The names at a typed-in game, whose players have no accounts.
CREATE TABLE guests (
    game_key bigint NOT NULL,
    seat     text   NOT NULL,
    name     text   NOT NULL,
    typed_by text,
    PRIMARY KEY (game_key, seat)
);
CREATE INDEX guests_typed_by ON guests (typed_by);

CREATE TABLE idempotency (
    key         bigint  PRIMARY KEY,
    fingerprint bigint  NOT NULL,
    minute      integer NOT NULL,
    version     integer NOT NULL,
    answer      text
);
CREATE INDEX idempotency_age ON idempotency USING brin (minute) WITH (autosummarize = on);

-- Appends and events travel as records, which cost the client less than an array for each column.
CREATE TYPE head_move AS (
    key bigint, old_version integer, old_hash bytea,
    version integer, at bigint, hash bytea, body text, sealed text,
    turn text, wake_at bigint, once bigint, fingerprint bigint
);
CREATE TYPE new_event AS (
    game_key bigint, version integer, at bigint, hash bytea, body text, sealed text
);

-- Projections, which `manille rebuild` makes again from the events.

CREATE TABLE listings (
    game_key   bigint  PRIMARY KEY,
    created_at bigint  NOT NULL,
    in_lobby   boolean NOT NULL,
    opened_by  text,  -- the creator or app, while the game waits or bots play it alone
    summary    text    NOT NULL
);
CREATE INDEX listings_lobby ON listings (created_at, game_key) WHERE in_lobby;
CREATE INDEX listings_open ON listings (opened_by) WHERE opened_by IS NOT NULL;

CREATE TABLE participants (
    game_key       bigint NOT NULL,
    created_at     bigint NOT NULL,
    player_id      text   NOT NULL,
    standing       text   NOT NULL,  -- the game's status, or invited, or gone
    seat           text,
    partner        text,
    left_opponent  text,
    right_opponent text,
    result         text,  -- won, lost or drawn, where the game counts in statistics
    PRIMARY KEY (game_key, player_id)
);
CREATE INDEX participants_newest ON participants (player_id, created_at, game_key);
CREATE INDEX participants_active ON participants (player_id)
    WHERE standing IN ('invited', 'waiting', 'playing');

CREATE TABLE deal_results (
    game_key         bigint  NOT NULL,
    balance          bigint  NOT NULL,  -- awarded to the dealer's team, less the other's
    deal             integer NOT NULL,
    dealer_points    integer NOT NULL,
    blind            boolean NOT NULL,
    dealer           text    NOT NULL,
    trump            text    NOT NULL,
    tapped_by        text,
    double_tapped_by text,
    PRIMARY KEY (game_key, deal)
);

-- Apps and players.

CREATE TABLE apps (
    id         text   PRIMARY KEY,
    name       text   NOT NULL UNIQUE,
    created_at bigint NOT NULL
);

CREATE TABLE api_keys (
    id         text   PRIMARY KEY,
    app_id     text   NOT NULL REFERENCES apps,
    hash       bytea  NOT NULL UNIQUE,
    created_at bigint NOT NULL,
    revoked_at bigint
);

CREATE TABLE players (
    id            text   PRIMARY KEY,
    app_id        text   REFERENCES apps,
    external_id   text,
    name          text,  -- null once erased
    created_at    bigint NOT NULL,
    leaving_since bigint,  -- set from erasure until bots have all of the player's seats
    UNIQUE (app_id, external_id)
);
CREATE INDEX players_of_app ON players (app_id, created_at, id)
    WHERE app_id IS NOT NULL AND name IS NOT NULL;
CREATE INDEX players_leaving ON players (leaving_since) WHERE leaving_since IS NOT NULL;

CREATE TABLE tokens (
    id         text   PRIMARY KEY,
    player_id  text   NOT NULL REFERENCES players,
    hash       bytea  NOT NULL UNIQUE,
    created_at bigint NOT NULL
);
CREATE INDEX tokens_of_player ON tokens (player_id, created_at);

-- Nodes cache credentials and names, and read here which ones to forget.
CREATE TABLE identity_clock (tick bigint NOT NULL);
INSERT INTO identity_clock VALUES (0);
CREATE TABLE identity_changes (
    tick    bigint PRIMARY KEY,
    subject text   NOT NULL
);

CREATE TABLE tickets (
    id         text   PRIMARY KEY,
    player_id  text   NOT NULL UNIQUE REFERENCES players,
    pool       text   NOT NULL,  -- JSON of all that the players of one table must agree on
    partner    text,
    bots_at    bigint,
    created_at bigint NOT NULL,
    game_id    text,
    seat       text
);
CREATE INDEX tickets_waiting ON tickets (created_at) WHERE game_id IS NULL;
CREATE INDEX tickets_age ON tickets (created_at);

-- Telling an app's backend.

CREATE TABLE feed (
    app_id   text    NOT NULL,
    epoch    integer NOT NULL,
    txid     bigint  NOT NULL,
    game_key bigint  NOT NULL,
    version  integer NOT NULL,
    PRIMARY KEY (app_id, epoch, txid, game_key, version)
);

CREATE TABLE webhooks (
    id         text    PRIMARY KEY,
    app_id     text    NOT NULL REFERENCES apps,
    url        text    NOT NULL,
    types      text    NOT NULL,  -- separated by spaces
    active     boolean NOT NULL,
    created_at bigint  NOT NULL,
    deleted_at bigint  -- the row stays until its deliveries are purged
);
CREATE INDEX webhooks_of_app ON webhooks (app_id);

CREATE TABLE deliveries (
    webhook_id  text    NOT NULL,
    notice_id   text    NOT NULL,
    payload     text    NOT NULL,
    created_at  bigint  NOT NULL,
    status      text    NOT NULL DEFAULT 'pending',
    attempts    integer NOT NULL DEFAULT 0,
    next_at     bigint,
    last_result text,
    PRIMARY KEY (webhook_id, notice_id)
);
CREATE INDEX deliveries_due ON deliveries (webhook_id, next_at) WHERE next_at IS NOT NULL;
CREATE INDEX deliveries_newest ON deliveries (webhook_id, created_at, notice_id);
CREATE INDEX deliveries_pending ON deliveries (webhook_id, created_at, notice_id)
    WHERE status = 'pending';
CREATE INDEX deliveries_failed ON deliveries (webhook_id, created_at, notice_id)
    WHERE status = 'failed';

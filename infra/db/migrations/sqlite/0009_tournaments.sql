-- Tournaments. Their streams have tables of their own, so that no older node takes one for a game.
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

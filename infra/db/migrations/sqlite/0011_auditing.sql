-- Luck and fair play: projections of the log of ended games, which `manille rebuild` makes again.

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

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

CREATE FUNCTION note_quick_match() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO quick_matches (game_id, paired) VALUES (NEW.game_id, NEW.partner IS NOT NULL)
    ON CONFLICT (game_id) DO UPDATE SET paired = true WHERE excluded.paired;
    RETURN NULL;
END $$;
CREATE TRIGGER note_quick_match AFTER UPDATE OF game_id ON tickets FOR EACH ROW
    WHEN (NEW.game_id <> '') EXECUTE FUNCTION note_quick_match();

-- An erased player leaves the leaderboard, whichever node erases them.
CREATE FUNCTION unrank_erased() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- Waits for a batch of ratings that is under way, which could put them back.
    PERFORM FROM log_positions WHERE name = 'ratings' FOR UPDATE;
    UPDATE rating_counts SET total = total - 1
    WHERE (board, rating) = (SELECT board, rating FROM ratings WHERE player_id = NEW.id);
    DELETE FROM ratings WHERE player_id = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER unrank_erased AFTER UPDATE OF name ON players FOR EACH ROW
    WHEN (NEW.name IS NULL) EXECUTE FUNCTION unrank_erased();

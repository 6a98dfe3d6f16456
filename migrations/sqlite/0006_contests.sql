-- Contests, their entrants, and what a game in a contest has beyond any other.

CREATE TABLE contests (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id BLOB NOT NULL UNIQUE,
    code TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    host INTEGER REFERENCES players ON DELETE SET NULL,
    scoring TEXT NOT NULL,
    games INTEGER, -- how many each entrant may start; null for no limit
    bots INTEGER NOT NULL,
    minutes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    starts_at INTEGER, -- this and ends_at are null while it waits for its host
    ends_at INTEGER,
    settled INTEGER NOT NULL -- it has ended, and so has each of its games
) STRICT;
CREATE INDEX contests_by_host ON contests (host);
CREATE INDEX unsettled_contests ON contests (ends_at) WHERE settled = 0;

CREATE TABLE entrants (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    contest INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    name TEXT NOT NULL,
    look TEXT NOT NULL, -- this and folded_look are as in `players`
    folded_look TEXT NOT NULL,
    name_locked INTEGER NOT NULL,
    removed INTEGER NOT NULL, -- the row stays, so that the player cannot join again
    tries INTEGER NOT NULL, -- games started
    -- The rest is the tally of the entrant's finished games. Those in progress are added when standings are read.
    assisted_games INTEGER NOT NULL DEFAULT 0,
    points INTEGER NOT NULL DEFAULT 0,
    scored_at INTEGER,
    best_game BLOB,
    best_score INTEGER NOT NULL DEFAULT 0,
    best_tile INTEGER NOT NULL DEFAULT 0,
    best_scored_at INTEGER,
    UNIQUE (contest, player)
) STRICT;
CREATE INDEX entrants_by_player ON entrants (player);
CREATE UNIQUE INDEX entrants_by_look ON entrants (contest, look) WHERE removed = 0;
CREATE UNIQUE INDEX entrants_by_folded_look ON entrants (contest, folded_look) WHERE removed = 0;

-- The contest's id. It outlives a deleted contest, so that deleting one does not have to rewrite all its games.
ALTER TABLE games ADD COLUMN contest BLOB;
-- The contest's end as of when the game finished, or as of now if it is active.
ALTER TABLE games ADD COLUMN deadline INTEGER;
-- When a contest game reached its present score. A plain move changes it, so no index holds it.
ALTER TABLE games ADD COLUMN scored_at INTEGER;
-- It no longer counts in its contest, because its player was merged into another entrant.
ALTER TABLE games ADD COLUMN voided INTEGER NOT NULL DEFAULT 0;
CREATE INDEX contest_games ON games (contest, player) WHERE contest IS NOT NULL;
CREATE INDEX active_contest_games ON games (contest, player) WHERE contest IS NOT NULL AND status = 'active';

DROP INDEX live_games;
CREATE INDEX live_games ON games (listed_at) WHERE status = 'active' AND (mode = 'ranked' OR mode = 'contest');

-- Times are microseconds since 1970, and flags are 0 or 1. Rows are keyed in sequence and found by UUID through an
-- index, which keeps the games in play on a few pages. AUTOINCREMENT, because a cache may outlive a deleted row.

CREATE TABLE players (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id BLOB NOT NULL UNIQUE,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    bot INTEGER NOT NULL,
    games INTEGER NOT NULL, -- finished, and not practice
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    id BLOB PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    scope TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tokens_by_player ON tokens (player);

CREATE TABLE pairings (
    sha256 BLOB PRIMARY KEY,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    scope TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    made_by BLOB REFERENCES tokens ON DELETE CASCADE, -- null when an operator made it
    merged_by BLOB -- the token that claimed it with a merge, and may repeat that claim
) STRICT, WITHOUT ROWID;
CREATE INDEX pairings_by_player ON pairings (player);
CREATE INDEX pairings_by_maker ON pairings (made_by);

-- A plain move changes only the last six columns, and no index holds any of them.
CREATE TABLE games (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id BLOB NOT NULL UNIQUE,
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    mode TEXT NOT NULL,
    status TEXT NOT NULL,
    assisted INTEGER NOT NULL,
    seed BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    finished_at INTEGER,
    listed_at INTEGER NOT NULL, -- moved_at, but up to five minutes behind
    revision INTEGER NOT NULL,
    board BLOB NOT NULL, -- 16 exponents, row by row
    score INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    tail BLOB NOT NULL, -- the newest 1 to 256 moves, packed as in `moves`
    moved_at INTEGER NOT NULL
) STRICT;
CREATE INDEX games_by_player ON games (player, key);
CREATE INDEX active_games_by_player ON games (player, key) WHERE status = 'active';
CREATE INDEX live_games ON games (listed_at) WHERE status = 'active' AND mode = 'ranked';

-- 256 moves a row, at two bits each from the low end of a byte: up, right, down, left.
CREATE TABLE moves (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    first_turn INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (game, first_turn)
) STRICT, WITHOUT ROWID;

-- Every seed that a game has had, with the first such game. A row outlives its game.
CREATE TABLE seeds (
    sha256 BLOB PRIMARY KEY,
    game INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Each player's best game on each list. A list is one board in one period, and its number is
-- 16 * (the day on which the period ends) + 5 * period + board.
CREATE TABLE ranks (
    player INTEGER NOT NULL,
    list INTEGER NOT NULL,
    minus_score INTEGER NOT NULL, -- negated, so that all three columns of the order ascend
    finished_at INTEGER NOT NULL,
    game INTEGER NOT NULL,
    PRIMARY KEY (player, list)
) STRICT, WITHOUT ROWID;
CREATE INDEX ranks_in_order ON ranks (list, minus_score, finished_at, game);

-- How many rows of `ranks` have `score >> shift = bucket`.
CREATE TABLE rank_counts (
    list INTEGER NOT NULL,
    shift INTEGER NOT NULL,
    bucket INTEGER NOT NULL,
    players INTEGER NOT NULL,
    PRIMARY KEY (list, shift, bucket)
) STRICT, WITHOUT ROWID;

-- What other processes must hear of. Kept for a few minutes.
CREATE TABLE events (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

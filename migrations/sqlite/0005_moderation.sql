-- Bans, locked names, and what names look like.

ALTER TABLE players ADD COLUMN banned_at INTEGER; -- null unless the player is banned
ALTER TABLE players ADD COLUMN name_locked INTEGER NOT NULL DEFAULT 0;

-- Two names look alike if they agree in either of these. SQL cannot work them out, so a server fills in the null ones
-- before it starts. The indexes are not unique, since names that were stored before may look alike, and are all kept.
ALTER TABLE players ADD COLUMN look TEXT;
ALTER TABLE players ADD COLUMN folded_look TEXT;
CREATE INDEX players_by_look ON players (look);
CREATE INDEX players_by_folded_look ON players (folded_look);
CREATE INDEX banned_players ON players (key) WHERE banned_at IS NOT NULL;

-- The looks of the names that players lost to a lock or during a ban. Only the operator can give one out again.
CREATE TABLE banned_names (
    look TEXT NOT NULL,
    folded_look TEXT NOT NULL,
    PRIMARY KEY (look, folded_look)
) STRICT, WITHOUT ROWID;

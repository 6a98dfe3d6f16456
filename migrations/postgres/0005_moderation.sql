-- The changes of the same file in sqlite/, which says what the columns hold.

ALTER TABLE players
    ADD COLUMN banned_at BIGINT,
    ADD COLUMN name_locked BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN look TEXT COLLATE "C",
    ADD COLUMN folded_look TEXT COLLATE "C";
CREATE INDEX players_by_look ON players (look);
CREATE INDEX players_by_folded_look ON players (folded_look);
CREATE INDEX banned_players ON players (key) WHERE banned_at IS NOT NULL;

CREATE TABLE banned_names (
    look TEXT COLLATE "C" NOT NULL,
    folded_look TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (look, folded_look)
);

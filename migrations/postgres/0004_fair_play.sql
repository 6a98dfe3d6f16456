-- The change of sqlite/0004_fair_play.sql, which says what the columns hold.

ALTER TABLE games ADD COLUMN assisted_by TEXT;

CREATE TABLE checks (
    game BIGINT PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    state TEXT NOT NULL,
    turn BIGINT NOT NULL,
    engine TEXT,
    agreed BIGINT,
    choices BIGINT,
    first_move BIGINT,
    last_move BIGINT
);
CREATE INDEX due_checks ON checks (game) WHERE state = 'due';

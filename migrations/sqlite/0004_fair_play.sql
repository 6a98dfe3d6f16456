-- Why a game is assisted, and what the engine check has found.

-- Null if the game is not assisted, and in the assisted games that were stored before this column, so no row is rewritten.
ALTER TABLE games ADD COLUMN assisted_by TEXT;

-- A game with no row here is never checked in the background, which leaves out those that were stored before.
CREATE TABLE checks (
    game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    state TEXT NOT NULL, -- 'due', 'due_in_top' (once it is in a top 100), 'checked', or 'cleared' by an operator
    turn INTEGER NOT NULL, -- no stretch that ends before this move matches an engine
    -- The engine that the game agrees with most, and on how many of how many choices. Null if it was not measured.
    engine TEXT,
    agreed INTEGER,
    choices INTEGER,
    -- The first and the last move of the stretch that matched that engine, counted from 1. Null if none did.
    first_move INTEGER,
    last_move INTEGER
) STRICT;
CREATE INDEX due_checks ON checks (game) WHERE state = 'due';

-- The changes of the same file in sqlite/, which says what the columns hold.

ALTER TABLE tokens
    ADD COLUMN kind TEXT,
    ADD COLUMN name TEXT,
    ADD COLUMN pairing BYTEA;

-- What holds each token, so that a player can tell a recovery key from a browser.

ALTER TABLE tokens ADD COLUMN kind TEXT; -- null until its player says
ALTER TABLE tokens ADD COLUMN name TEXT; -- the same
ALTER TABLE tokens ADD COLUMN pairing BLOB; -- the id of the pairing code that it claimed last, if any

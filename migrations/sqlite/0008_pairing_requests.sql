-- Codes that handhelds show, for a browser to confirm.

CREATE TABLE pairing_requests (
    sha256 BLOB PRIMARY KEY,
    token_sha256 BLOB NOT NULL, -- the token that a confirmation gives to a player
    expires_at INTEGER NOT NULL,
    confirmed INTEGER NOT NULL,
    player INTEGER REFERENCES players ON DELETE CASCADE -- the one to be merged, if any, and then the one who confirmed
) STRICT, WITHOUT ROWID;
CREATE INDEX pairing_requests_by_player ON pairing_requests (player);

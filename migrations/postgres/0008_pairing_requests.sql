-- The table of the same file in sqlite/, which says what the columns hold.

CREATE TABLE pairing_requests (
    sha256 BYTEA PRIMARY KEY,
    token_sha256 BYTEA NOT NULL,
    expires_at BIGINT NOT NULL,
    confirmed BIGINT NOT NULL,
    player BIGINT REFERENCES players ON DELETE CASCADE
);
CREATE INDEX pairing_requests_by_player ON pairing_requests (player);

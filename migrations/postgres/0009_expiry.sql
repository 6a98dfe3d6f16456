-- The table of the same file in sqlite/, which says what the columns hold.

CREATE TABLE expiry (
    key BIGINT PRIMARY KEY,
    deleted_until BIGINT NOT NULL
);

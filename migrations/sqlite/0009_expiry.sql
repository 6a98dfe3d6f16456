-- How far the servers have got with deleting the lists of past days and weeks. If that is ahead of the clock, a clock
-- was wrong, and the lists are made again from the games. It has one row, or none before the first deletion.

CREATE TABLE expiry (
    key INTEGER PRIMARY KEY,
    -- The lists that had ended by this time may have been deleted.
    deleted_until INTEGER NOT NULL
) STRICT;

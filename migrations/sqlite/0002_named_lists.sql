-- A list is one leaderboard in one period. This replaces each list's number by its name, such as 'all/overall',
-- 'week/2027-01-04/online' or 'day/2027-01-06/bots', where the date is the period's first day.
--
-- The column is renamed too, so that a statement written for the numbers fails and cannot store one as a name.

CREATE TEMPORARY TABLE list_names (list INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- A number is 16 * (the day on which the period ends) + 5 * period + leaderboard. A damaged one keeps its digits.
INSERT INTO list_names
SELECT list, COALESCE(
    CASE list % 16 / 5
        WHEN 0 THEN CASE list / 16 WHEN 1000000 THEN 'all' END
        WHEN 1 THEN 'week/' || date((list / 16 - 7) * 86400, 'unixepoch')
        WHEN 2 THEN 'day/' || date((list / 16 - 1) * 86400, 'unixepoch')
    END || CASE list % 16 % 5
        WHEN 0 THEN '/overall' WHEN 1 THEN '/online' WHEN 2 THEN '/device' WHEN 3 THEN '/bots' WHEN 4 THEN '/assisted'
    END,
    CAST(list AS TEXT))
FROM (SELECT list FROM ranks UNION SELECT list FROM rank_counts);

ALTER TABLE ranks RENAME TO numbered_ranks;
ALTER TABLE rank_counts RENAME TO numbered_rank_counts;
DROP INDEX ranks_in_order;

-- Each player's best game on each list.
CREATE TABLE ranks (
    player INTEGER NOT NULL,
    list_name TEXT NOT NULL,
    minus_score INTEGER NOT NULL, -- negated, so that all three columns of the order ascend
    finished_at INTEGER NOT NULL,
    game INTEGER NOT NULL,
    PRIMARY KEY (player, list_name)
) STRICT, WITHOUT ROWID;
INSERT INTO ranks SELECT player, name, minus_score, finished_at, game FROM numbered_ranks CROSS JOIN list_names USING (list);
DROP TABLE numbered_ranks;
CREATE INDEX ranks_in_order ON ranks (list_name, minus_score, finished_at, game);

-- How many rows of `ranks` have `score >> shift = bucket`.
CREATE TABLE rank_counts (
    list_name TEXT NOT NULL,
    shift INTEGER NOT NULL,
    bucket INTEGER NOT NULL,
    players INTEGER NOT NULL,
    PRIMARY KEY (list_name, shift, bucket)
) STRICT, WITHOUT ROWID;
INSERT INTO rank_counts SELECT name, shift, bucket, players FROM numbered_rank_counts CROSS JOIN list_names USING (list);
DROP TABLE numbered_rank_counts;

DROP TABLE list_names;

-- The table of sqlite/0003_tile_counts.sql, which says what the columns hold.

CREATE TABLE tile_counts (
    player BIGINT NOT NULL REFERENCES players ON DELETE CASCADE,
    exponent BIGINT NOT NULL,
    games BIGINT NOT NULL,
    points BIGINT NOT NULL,
    PRIMARY KEY (player, exponent)
);

INSERT INTO tile_counts
SELECT g.player,
    (SELECT COALESCE(MAX(get_byte(g.board, cell)), 0) FROM generate_series(0, length(g.board) - 1) AS cell),
    COUNT(*), SUM(g.score)
FROM games g JOIN players p ON p.key = g.player
WHERE g.status <> 'active' AND g.turn > 0
    AND CASE p.bot WHEN 0 THEN g.mode IN ('ranked', 'device') AND g.assisted = 0 ELSE g.mode = 'ranked' END
GROUP BY 1, 2;

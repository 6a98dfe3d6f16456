-- A player's statistics are stored, so that reading them costs the same for any number of games.

-- A player's finished games of at least one move that count for its best score, by their largest tile.
CREATE TABLE tile_counts (
    player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    exponent INTEGER NOT NULL, -- of the largest tile
    games INTEGER NOT NULL,
    points INTEGER NOT NULL, -- the sum of those games' scores
    PRIMARY KEY (player, exponent)
) STRICT, WITHOUT ROWID;

INSERT INTO tile_counts
SELECT g.player, COALESCE(unicode(CAST(max(
    substr(board, 1, 1), substr(board, 2, 1), substr(board, 3, 1), substr(board, 4, 1),
    substr(board, 5, 1), substr(board, 6, 1), substr(board, 7, 1), substr(board, 8, 1),
    substr(board, 9, 1), substr(board, 10, 1), substr(board, 11, 1), substr(board, 12, 1),
    substr(board, 13, 1), substr(board, 14, 1), substr(board, 15, 1), substr(board, 16, 1)
) AS TEXT)), 0), COUNT(*), SUM(g.score)
FROM games g JOIN players p ON p.key = g.player
WHERE g.status <> 'active' AND g.turn > 0
    AND CASE p.bot WHEN 0 THEN g.mode IN ('ranked', 'device') AND g.assisted = 0 ELSE g.mode = 'ranked' END
GROUP BY 1, 2;

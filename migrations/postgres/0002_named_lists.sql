-- The change of sqlite/0002_named_lists.sql, which explains it. The "C" collation sorts names by their bytes.

CREATE FUNCTION name_of_list(list BIGINT) RETURNS TEXT LANGUAGE SQL STABLE AS $$
    SELECT COALESCE(
        CASE list % 16 / 5
            WHEN 0 THEN CASE list / 16 WHEN 1000000 THEN 'all' END
            WHEN 1 THEN 'week/' || to_char(TIMESTAMP 'epoch' + (list / 16 - 7) * INTERVAL '1 day', 'YYYY-MM-DD')
            WHEN 2 THEN 'day/' || to_char(TIMESTAMP 'epoch' + (list / 16 - 1) * INTERVAL '1 day', 'YYYY-MM-DD')
        END || (ARRAY['/overall', '/online', '/device', '/bots', '/assisted'])[list % 16 % 5 + 1],
        CAST(list AS TEXT))
$$;

ALTER TABLE ranks ALTER COLUMN list TYPE TEXT COLLATE "C" USING name_of_list(list);
ALTER TABLE ranks RENAME COLUMN list TO list_name;
ALTER TABLE rank_counts ALTER COLUMN list TYPE TEXT COLLATE "C" USING name_of_list(list);
ALTER TABLE rank_counts RENAME COLUMN list TO list_name;

DROP FUNCTION name_of_list;

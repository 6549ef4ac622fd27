-- The totals of each bucket, for `event_logs load`. Three hexadecimal digits make 4,096 buckets.
SELECT
    arm,
    CAST('0x' || substr(md5($salt || ':' || CAST(user_id AS STRING)), 1, 3) AS INTEGER) AS bucket,
    count(*) AS events,
    sum(clicks) AS clicks,
    sum(views) AS views
FROM log
-- DuckDB would leave a null out of a sum but not out of the count.
WHERE CASE
    WHEN user_id IS NOT NULL AND clicks IS NOT NULL AND views IS NOT NULL THEN true
    ELSE error('a row has no user_id, clicks or views; fill or drop it')
END
GROUP BY arm, bucket

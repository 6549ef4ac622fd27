-- The totals of each bucket, for `event_logs load`. These are the buckets of `event_logs
-- summarise`, which reads every user_id as text.
SELECT
    arm,
    xxhash64(:salt, CAST(user_id AS STRING)) & 4095 AS bucket,
    count(*) AS events,
    sum(clicks) AS clicks,
    sum(views) AS views
FROM log
-- Spark would hash a null as one busy user, and leave it out of a sum but not out of the count.
WHERE assert_true(
    user_id IS NOT NULL AND clicks IS NOT NULL AND views IS NOT NULL,
    'a row has no user_id, clicks or views; fill or drop it'
) IS NULL
GROUP BY arm, bucket

-- Counts no further than @limit.
SELECT COUNT(*)
FROM (SELECT 1 FROM `CLUSTER_job_table` FORCE INDEX (PRIMARY)
      WHERE job_db_inx < @low OR job_db_inx > @high LIMIT @limit) AS outside_keys

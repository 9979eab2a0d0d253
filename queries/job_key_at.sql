-- The key of an early row among the jobs submitted from @start on. Keys grow with time.
SELECT MIN(job_db_inx)
FROM (SELECT job_db_inx FROM `CLUSTER_job_table` FORCE INDEX (rollup)
      WHERE time_eligible BETWEEN @start AND 4294967294 AND time_submit >= @start
      ORDER BY time_eligible LIMIT 100) AS early

-- slurmdbd rolls up every hour, even while no job comes or goes.
SELECT MAX(hourly_rollup)
FROM `CLUSTER_last_ran_table`

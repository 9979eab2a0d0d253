-- The hours of report $1 that begin in [$2, $3), in the form of totals.sql.
WITH r AS (
    SELECT to_timestamp($3::bigint) AS until,
        CASE WHEN start >= to_timestamp($2::bigint) THEN first_hour
             ELSE to_timestamp($2::bigint) END AS since
    FROM swhy.report WHERE id = $1
)
SELECT $2::bigint, $3::bigint, 'waiting', partition, cause, '',
       concat_ws(' ', sum(seconds), sum(cpu_seconds), sum(gpu_seconds))
FROM swhy.waiting_hour
WHERE report = $1 AND start >= (SELECT since FROM r) AND start < (SELECT until FROM r)
GROUP BY partition, cause
UNION ALL
SELECT $2, $3, 'capacity', node_group, resource, class, sum(seconds)::text
FROM swhy.capacity_hour
WHERE report = $1 AND start >= (SELECT since FROM r) AND start < (SELECT until FROM r)
GROUP BY node_group, resource, class
UNION ALL
SELECT $2, $3, 'waits', partition, CASE WHEN preemptible THEN 'yes' ELSE 'no' END, outcome,
       array_to_string(jobs, ' ')
FROM swhy.waits_hour
WHERE report = $1 AND start >= (SELECT since FROM r) AND start < (SELECT until FROM r)
    -- Of the jobs that still wait, only the last count matters.
    AND (outcome <> 'waiting' OR start + interval '1 hour' >= (SELECT until FROM r))
UNION ALL
SELECT $2, $3, 'shortage', node_group, resource, '', sum(cpu_seconds)::text
FROM swhy.shortage_hour
WHERE report = $1 AND start >= (SELECT since FROM r) AND start < (SELECT until FROM r)
GROUP BY node_group, resource
UNION ALL
SELECT $2, $3, 'actions', key, '', '',
       concat_ws(' ', sum(idle_cpu_seconds), sum(idle_mem_seconds), sum(idle_gpu_seconds),
                 sum(seconds), sum(cpu_seconds), sum(gpu_seconds))
FROM swhy.actions_hour
WHERE report = $1 AND start >= (SELECT since FROM r) AND start < (SELECT until FROM r)
GROUP BY key

-- One query for each panel:
--   psql service=swhy -v cluster=main -v from=2027-01-01 -v to=2027-04-01 -f dashboard.sql
-- In Grafana write '$cluster', $__timeFrom() and $__timeTo() for the three variables.

-- Where did the CPUs go? Stacked CPU-hours.
SELECT date_trunc('day', start) AS time, class, round(sum(seconds) / 3600, 2) AS cpu_hours
FROM swhy.capacity
WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to' AND resource = 'cpu'
GROUP BY 1, 2 ORDER BY 1, 2;

-- Is it getting worse? The shares that were used, and idle while jobs waited.
SELECT date_trunc('week', start) AS time, resource,
       round(sum(used_seconds) / sum(total_seconds), 4) AS used,
       round(sum(idle_while_waiting_seconds) / sum(total_seconds), 4) AS idle_while_waiting
FROM swhy.utilization
WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to'
GROUP BY 1, 2 ORDER BY 1, 2;

-- Why did jobs wait? Stacked job-hours.
SELECT date_trunc('day', start) AS time, cause, round(sum(seconds) / 3600, 2) AS job_hours
FROM swhy.waiting
WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to' AND cause <> 'not_eligible'
GROUP BY 1, 2 ORDER BY 1, 2;

-- How long did they wait? Percentiles of the summed distribution, in seconds.
SELECT time, partition, min(wait_seconds) FILTER (WHERE so_far >= 0.5 * jobs) AS p50,
       min(wait_seconds) FILTER (WHERE so_far >= 0.9 * jobs) AS p90
FROM (
    SELECT date_trunc('week', start) AS time, partition, wait_seconds,
           sum(sum(jobs)) OVER (period ORDER BY wait_seconds) AS so_far,
           sum(sum(jobs)) OVER period AS jobs
    FROM swhy.waits
    WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to'
    GROUP BY 1, 2, 3
    WINDOW period AS (PARTITION BY date_trunc('week', start), partition)
) AS distribution
GROUP BY 1, 2 ORDER BY 1, 2;

-- What should we buy? The scarcest resource of each month.
SELECT DISTINCT ON (1) date_trunc('month', start) AS time, node_group, resource,
       round(sum(cpu_seconds) / 3600, 2) AS cpu_hours_waited
FROM swhy.shortage
WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to'
GROUP BY 1, 2, 3 ORDER BY 1, 4 DESC;

-- What keeps coming back?
SELECT key, step, count(DISTINCT date_trunc('week', start)) AS weeks,
       round(sum(idle_cpu_seconds) / 3600, 2) AS idle_cpu_hours
FROM swhy.actions LEFT JOIN swhy.advice USING (cluster, key)
WHERE cluster = :'cluster' AND start >= :'from' AND start < :'to' AND expected IS NOT TRUE
GROUP BY 1, 2 ORDER BY 4 DESC, 1 LIMIT 10;

-- Annotations: changes of hardware and limits.
SELECT time, kind AS tags, text
FROM swhy.changes
WHERE cluster = :'cluster' AND time >= :'from' AND time < :'to'
ORDER BY 1;

-- Is the cron job alive? The end of what is stored.
SELECT cluster, max("end") AS stored_until FROM swhy.coverage GROUP BY 1 ORDER BY 1;

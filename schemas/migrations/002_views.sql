-- The stable way to read the store. Columns may be added; those named here stay.
-- Two reports that meet within an hour each hold a part of it, so the ledgers' views add them.

CREATE VIEW swhy.waiting AS
SELECT r.cluster, h.start, h.partition, h.cause, sum(h.seconds)::bigint AS seconds,
       sum(h.cpu_seconds)::bigint AS cpu_seconds, sum(h.gpu_seconds)::bigint AS gpu_seconds
FROM swhy.waiting_hour h JOIN swhy.report r ON r.id = h.report
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW swhy.waiting IS
    'Why did jobs wait? Job-seconds in each hour, and the same times the CPUs and GPUs asked for';

CREATE VIEW swhy.capacity AS
SELECT r.cluster, h.start, h.node_group, h.resource, h.class, sum(h.seconds)::bigint AS seconds
FROM swhy.capacity_hour h JOIN swhy.report r ON r.id = h.report
GROUP BY 1, 2, 3, 4, 5;
COMMENT ON VIEW swhy.capacity IS
    'Where did the machine go? Seconds of a CPU, a MiB or a GPU in each hour, each counted once';

CREATE VIEW swhy.utilization AS
SELECT r.cluster, h.start, h.resource, sum(h.seconds) AS total_seconds,
       coalesce(sum(h.seconds) FILTER (WHERE h.class = 'allocated'), 0) AS used_seconds,
       coalesce(sum(h.seconds) FILTER (WHERE h.class NOT IN ('allocated', 'down', 'powered_down',
           'reserved', 'resources', 'no_access', 'no_demand')), 0) AS idle_while_waiting_seconds
FROM swhy.capacity_hour h JOIN swhy.report r ON r.id = h.report
GROUP BY 1, 2, 3;
COMMENT ON VIEW swhy.utilization IS
    'How much was used, and how much was stranded or held back while jobs waited? Sum, then divide';

CREATE VIEW swhy.wait_bins AS
SELECT bin, (bin - 8 * shift)::bigint << shift AS from_seconds,
       (bin + 1 - 8 * shift)::bigint << shift AS below_seconds
FROM generate_series(0, 239) AS bin, greatest(bin / 8 - 1, 0) AS shift;
COMMENT ON VIEW swhy.wait_bins IS 'One bin for each second below 16, then eight for each doubling';

CREATE VIEW swhy.waits AS
SELECT r.cluster, h.start, h.partition, h.preemptible, h.outcome,
       (b.from_seconds + b.below_seconds) / 2 AS wait_seconds, counted.jobs
FROM swhy.waits_hour h JOIN swhy.report r ON r.id = h.report
CROSS JOIN unnest(h.jobs) WITH ORDINALITY AS counted (jobs, place)
JOIN swhy.wait_bins b ON b.bin = counted.place - 1
WHERE counted.jobs > 0 AND h.outcome <> 'waiting';
COMMENT ON VIEW swhy.waits IS
    'How long did jobs wait? Those started or cancelled in each hour, by wait, to within 6.25%';

CREATE VIEW swhy.shortage AS
SELECT r.cluster, h.start, h.node_group, h.resource, sum(h.cpu_seconds)::bigint AS cpu_seconds
FROM swhy.shortage_hour h JOIN swhy.report r ON r.id = h.report
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW swhy.shortage IS
    'What ran out? CPU-seconds waited in each hour for want of a resource in a node group';

CREATE VIEW swhy.actions AS
SELECT r.cluster, h.start, h.key, h.idle_cpu_seconds, h.idle_mem_seconds, h.idle_gpu_seconds,
       h.seconds, h.cpu_seconds, h.gpu_seconds
FROM swhy.actions_hour h JOIN swhy.report r ON r.id = h.report;
COMMENT ON VIEW swhy.actions IS
    'What keeps coming back? What each action cost in each hour. Its key never changes';

CREATE VIEW swhy.advice AS
SELECT DISTINCT ON (r.cluster, a.key) r.cluster, a.*, r."end" AS as_of
FROM swhy.report r
CROSS JOIN jsonb_to_recordset(r.recap -> 'actions')
    AS a (key text, cause text, blocker text, step text, advice text, expected boolean)
ORDER BY r.cluster, a.key, r."end" DESC;
COMMENT ON VIEW swhy.advice IS 'What should be done? Each action, as its latest report words it';

CREATE VIEW swhy.changes AS
SELECT r.cluster, c.time, c.kind, c.text
FROM swhy.report r
CROSS JOIN jsonb_to_recordset(r.recap -> 'changes') AS c (time timestamptz, kind text, text text)
JOIN swhy.span s ON s.report = r.id AND c.time >= s.start AND c.time < s."end";
COMMENT ON VIEW swhy.changes IS 'What changed? Hardware and limits, as seen within each report';

CREATE VIEW swhy.coverage AS
SELECT r.cluster, s.start, s."end", r.stored_at, r.swhy_version
FROM swhy.span s JOIN swhy.report r ON r.id = s.report;
COMMENT ON VIEW swhy.coverage IS 'What is stored? Any other time is a gap, and not an idle cluster';

-- Results by the hour. Each row belongs to the report that brought it, and swhy deletes the rows
-- of any hour that a later report covers. Query the views: these tables may change.

CREATE TABLE swhy.report (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    cluster text NOT NULL,
    start timestamptz NOT NULL,
    "end" timestamptz NOT NULL CHECK ("end" > start),
    first_hour timestamptz NOT NULL,
    stored_at timestamptz NOT NULL DEFAULT now(),
    swhy_version text NOT NULL,
    recap jsonb NOT NULL
);
COMMENT ON TABLE swhy.report IS 'Each run of swhy report of which some hour is still stored';
COMMENT ON COLUMN swhy.report.first_hour IS 'The start of the local hour in which the window began';
COMMENT ON COLUMN swhy.report.recap IS 'report.json. Its sums include hours that were replaced';

CREATE TABLE swhy.span (
    report bigint NOT NULL REFERENCES swhy.report,
    start timestamptz NOT NULL,
    "end" timestamptz NOT NULL CHECK ("end" > start),
    PRIMARY KEY (report, start)
);
COMMENT ON TABLE swhy.span IS 'The parts of each report''s window that no later one has replaced';

-- The tables below have no foreign key, whose check would take longer than the COPY itself.

CREATE TABLE swhy.waiting_hour (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    partition text NOT NULL,
    cause text NOT NULL,
    seconds bigint NOT NULL,
    cpu_seconds bigint NOT NULL,
    gpu_seconds bigint NOT NULL
);

CREATE TABLE swhy.capacity_hour (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    node_group text NOT NULL,
    resource text NOT NULL,
    class text NOT NULL,
    seconds bigint NOT NULL
);

CREATE TABLE swhy.waits_hour (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    partition text NOT NULL,
    preemptible boolean NOT NULL,
    outcome text NOT NULL,
    jobs integer[] NOT NULL
);
COMMENT ON COLUMN swhy.waits_hour.jobs IS 'Jobs in each bin; element 1 is bin 0 of swhy.wait_bins';

CREATE TABLE swhy.shortage_hour (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    node_group text NOT NULL,
    resource text NOT NULL,
    cpu_seconds bigint NOT NULL
);

CREATE TABLE swhy.actions_hour (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    key text NOT NULL,
    idle_cpu_seconds bigint NOT NULL,
    idle_mem_seconds bigint NOT NULL,
    idle_gpu_seconds bigint NOT NULL,
    seconds bigint NOT NULL,
    cpu_seconds bigint NOT NULL,
    gpu_seconds bigint NOT NULL
);

CREATE INDEX ON swhy.waiting_hour (start, report);
CREATE INDEX ON swhy.capacity_hour (start, report);
CREATE INDEX ON swhy.waits_hour (start, report);
CREATE INDEX ON swhy.shortage_hour (start, report);
CREATE INDEX ON swhy.actions_hour (start, report);

CREATE TABLE swhy.total (
    report bigint NOT NULL,
    start timestamptz NOT NULL,
    "end" timestamptz NOT NULL,
    daily boolean NOT NULL,
    book text NOT NULL,
    key1 text NOT NULL,
    key2 text NOT NULL,
    key3 text NOT NULL,
    amounts text NOT NULL
);
CREATE INDEX ON swhy.total (report, daily);
COMMENT ON TABLE swhy.total IS 'Sums by day, or cut at weeks and months, that speed swhy trend';

CREATE TABLE swhy.migration (
    version integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);
COMMENT ON TABLE swhy.migration IS 'The migrations that were applied. The highest is the version';

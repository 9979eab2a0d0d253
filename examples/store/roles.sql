-- Run this as a superuser in the store's database, before the first `swhy report --store`.
-- Then give both roles a password (\password swhy) or a line in pg_hba.conf.

-- swhy itself needs nothing but a schema of its own.
CREATE ROLE swhy LOGIN;
CREATE SCHEMA swhy AUTHORIZATION swhy;

-- For Grafana and for `swhy trend --store`. It can also read whatever later migrations add.
CREATE ROLE swhy_reader LOGIN;
GRANT USAGE ON SCHEMA swhy TO swhy_reader;
ALTER DEFAULT PRIVILEGES FOR ROLE swhy IN SCHEMA swhy GRANT SELECT ON TABLES TO swhy_reader;

-- For a store that exists already, skip the first two statements: this one covers its tables.
GRANT SELECT ON ALL TABLES IN SCHEMA swhy TO swhy_reader;

-- Whether there is a schema, and a store in it. This needs no privilege.
SELECT count(n.oid), count(c.oid)
FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'migration'
WHERE n.nspname = 'swhy'

-- The one level at which reads share a snapshot and take no locks.
SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ

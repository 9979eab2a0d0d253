-- Lists only what the user has been granted.
SELECT table_name, column_name
FROM information_schema.columns
WHERE table_schema = DATABASE()

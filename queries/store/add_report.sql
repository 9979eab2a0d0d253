INSERT INTO swhy.report (cluster, start, "end", first_hour, swhy_version, recap)
VALUES (lower($1), to_timestamp($2), to_timestamp($3), to_timestamp($4), $5, $6)
RETURNING id

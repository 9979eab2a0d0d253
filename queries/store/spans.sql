SELECT report, extract(epoch FROM start)::bigint, extract(epoch FROM "end")::bigint
FROM swhy.span
ORDER BY report, start

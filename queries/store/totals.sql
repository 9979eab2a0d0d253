-- date_part is several times as fast as extract, and exact for whole seconds.
SELECT date_part('epoch', start)::bigint, date_part('epoch', "end")::bigint,
       book, key1, key2, key3, amounts
FROM swhy.total
WHERE report = $1 AND daily = $2

-- Where months give way to days, and days to hours. slurmdbd's own time zone decides both.
SELECT (SELECT MAX(time_start) FROM `CLUSTER_usage_month_table` WHERE time_start <= @low),
       (SELECT MAX(time_start) FROM `CLUSTER_usage_day_table` WHERE time_start <= @start)

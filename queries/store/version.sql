SELECT coalesce(max(version), 0) FROM swhy.migration

INSERT INTO swhy.migration (version) VALUES ($1)

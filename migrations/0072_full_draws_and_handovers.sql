-- Set by the sweeper. Counting in each entry would make them all wait for one row.
ALTER TABLE draws ADD COLUMN is_full BOOLEAN NOT NULL DEFAULT FALSE;

-- How often `version` has risen only because `sold_by` changed. Staff see the version without these.
ALTER TABLE sales ADD COLUMN handovers INT UNSIGNED NOT NULL DEFAULT 0;

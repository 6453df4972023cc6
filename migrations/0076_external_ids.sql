-- A store's own id of its customer. The collation tells apart cases, accents and trailing spaces.
ALTER TABLE users ADD COLUMN external_id VARCHAR(128) COLLATE utf8mb4_0900_bin;
-- Decides the race between two first sessions. In one statement with the column, it would rebuild the table.
ALTER TABLE users ADD UNIQUE KEY one_account_per_external_id (external_id);

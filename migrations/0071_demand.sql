-- About how many different people asked for a unit of a sale, in each lane of buyers. The sweeper copies it from Redis.
-- No foreign key, which would lock the sale's row.
CREATE TABLE sale_demand (
  voucher_id BIGINT UNSIGNED NOT NULL,
  lane       SMALLINT UNSIGNED NOT NULL,
  people     INT UNSIGNED NOT NULL,
  PRIMARY KEY (voucher_id, lane)
);

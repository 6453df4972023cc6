-- What a transaction did to some orders of one voucher, until its events have their cursors. The writer adds a row for
-- each batch, so there is no other key and no foreign key.
CREATE TABLE order_changes (
  id         BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
  voucher_id BIGINT UNSIGNED NOT NULL,
  -- Each order with its new status, as [["1","unpaid"],["2","rejected"]].
  orders     MEDIUMTEXT NOT NULL,
  changed_at DATETIME(3) NOT NULL
) CHARACTER SET utf8mb4;

CREATE TABLE order_events (
  -- The cursor. It is given after the change has committed, so no lower one can appear later.
  id         BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  shop_id    BIGINT UNSIGNED NOT NULL,
  order_id   BIGINT UNSIGNED NOT NULL,
  status     VARCHAR(16) NOT NULL,
  changed_at DATETIME(3) NOT NULL,
  KEY of_shop (shop_id, id)
) CHARACTER SET utf8mb4;

-- How far each shop's feed reaches. Shop 0 is the whole site, and whoever gives cursors locks its row.
CREATE TABLE feeds (
  shop_id        BIGINT UNSIGNED NOT NULL PRIMARY KEY,
  newest_cursor  BIGINT UNSIGNED NOT NULL DEFAULT 0,
  -- Of the newest event that was deleted for its age.
  expired_cursor BIGINT UNSIGNED NOT NULL DEFAULT 0
);

INSERT INTO feeds (shop_id) VALUES (0);

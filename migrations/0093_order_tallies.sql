-- The status under which `order_tallies` counts an order. Whoever writes or changes one, an older release too, thereby
-- makes it untallied.
ALTER TABLE orders
  ADD COLUMN tallied_as ENUM ('unpaid', 'paid', 'redeemed', 'shipped', 'refunding', 'refunded', 'cancelled', 'expired', 'rejected');
ALTER TABLE orders ADD COLUMN is_tallied BOOLEAN AS (status <=> tallied_as) VIRTUAL;
ALTER TABLE orders ADD KEY untallied (is_tallied, voucher_id);

-- The sums of a voucher's orders. No buyer writes them. No foreign key, which would lock the voucher's row.
CREATE TABLE order_tallies (
  voucher_id BIGINT UNSIGNED NOT NULL,
  -- When they were made, in seconds since the start, rounded down to six binary digits: a year has about 700 of these.
  made_after BIGINT UNSIGNED NOT NULL,
  status     ENUM ('unpaid', 'paid', 'redeemed', 'shipped', 'refunding', 'refunded', 'cancelled', 'expired', 'rejected') NOT NULL,
  orders     BIGINT NOT NULL,
  -- The sum of the last nine digits of their ids, as Redis keeps it.
  checksum   BIGINT NOT NULL,
  -- Those that were made for the head of a line, as their ids show.
  offers     BIGINT NOT NULL,
  -- Those that were their buyer's first in a sale. Only the sum over all statuses has a meaning.
  buyers     BIGINT NOT NULL,
  PRIMARY KEY (voucher_id, made_after, status)
) CHARACTER SET utf8mb4;

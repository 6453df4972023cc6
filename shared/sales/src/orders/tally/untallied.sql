-- What some orders that are not tallied change in the tallies: each joins its status, and leaves the one that it had.
SELECT voucher_id,
       seconds >> GREATEST(LENGTH(BIN(seconds)) - 6, 0) << GREATEST(LENGTH(BIN(seconds)) - 6, 0) AS made_after,
       IF(sign > 0, status, tallied_as) AS status,
       sign AS orders,
       sign * CAST(id % 1000000000 AS SIGNED) AS checksum,
       sign * (id >> 30 & 3 = 1) AS offers,
       tallied_as IS NULL AND in_sale AND status <> 'rejected'
         AND NOT EXISTS (SELECT * FROM orders AS earlier FORCE INDEX (of_buyer)
                         WHERE earlier.user_id = untallied.user_id AND earlier.id < untallied.id
                           AND earlier.voucher_id = untallied.voucher_id AND earlier.status <> 'rejected') AS buyers
FROM (SELECT orders.id, orders.voucher_id, user_id, in_sale, status, tallied_as,
             GREATEST(TIMESTAMPDIFF(SECOND, IFNULL(begins_at, vouchers.created_at), orders.created_at), 0) AS seconds
      FROM orders FORCE INDEX ({index})
      STRAIGHT_JOIN vouchers ON vouchers.id = orders.voucher_id
      LEFT JOIN sales ON sales.voucher_id = vouchers.id
      WHERE {which}) AS untallied
STRAIGHT_JOIN (SELECT 1 AS sign UNION ALL SELECT -1) AS signs ON sign > 0 OR tallied_as IS NOT NULL

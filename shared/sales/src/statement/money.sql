WITH of_sale AS (
  SELECT method = 'elsewhere' AS is_elsewhere, payments.status, amount, refunded_in_part, amount - refunded_in_part AS rest,
         IF(payments.status = 'disputed', undisputed, 0) AS left_by_bank,
         paid_order_id IS NOT NULL AND orders.status IN ('redeemed', 'shipped') AS is_used
  FROM orders
  JOIN payments ON payments.order_id = orders.id
  WHERE voucher_id = ? AND payments.status IN ('captured', 'refunding', 'refunded', 'disputed')
)
SELECT is_elsewhere,
       CAST(IFNULL(SUM(amount), 0) AS UNSIGNED) AS paid,
       CAST(IFNULL(SUM(IF(status = 'refunded', amount, refunded_in_part)), 0) AS UNSIGNED) AS refunded,
       CAST(IFNULL(SUM(IF(status = 'refunding', rest, IF(is_used, 0, left_by_bank))), 0) AS UNSIGNED) AS owed,
       CAST(IFNULL(SUM(IF(status = 'disputed', rest - left_by_bank, 0)), 0) AS UNSIGNED) AS disputed,
       CAST(IFNULL(SUM(IF(status = 'captured', rest, IF(is_used, left_by_bank, 0))), 0) AS UNSIGNED) AS kept
FROM of_sale
GROUP BY is_elsewhere

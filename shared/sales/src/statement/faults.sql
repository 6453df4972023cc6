WITH of_sale AS (
  SELECT user_id, status, price, pay_deadline,
         status IN {live} AS is_live,
         -- An imported order may have been paid before the import.
         status IN ('paid', 'redeemed', 'shipped')
           AND (EXISTS (SELECT * FROM payments WHERE paid_order_id = orders.id)
                OR NOT EXISTS (SELECT * FROM imported WHERE source = 'tb_voucher_order' AND first_id = orders.id)) AS is_paid_here,
         -- An order that was used stays so, even if its money was then taken back at Stripe.
         (SELECT IFNULL(SUM(amount), 0) FROM payments
          WHERE order_id = orders.id
            AND (payments.status = 'captured'
                 OR (method = 'stripe' AND paid_order_id IS NOT NULL AND orders.status IN ('redeemed', 'shipped')))) AS kept,
         EXISTS (SELECT * FROM payments
                 WHERE order_id = orders.id AND (went_back_twice OR (payments.status = 'refunding' AND refund_tries >= 3))) AS is_stuck
  FROM orders
  WHERE voucher_id = ?
)
SELECT COUNT(IF(is_live, 1, NULL)) - COUNT(DISTINCT IF(is_live, user_id, NULL)) AS second_orders,
       COUNT(IF(status = 'unpaid' AND pay_deadline < ?, 1, NULL)) AS overdue,
       COUNT(IF(kept <> IF(is_paid_here, price, 0) OR is_stuck, 1, NULL)) AS unmatched_money
FROM of_sale

-- Each order of a voucher, with each of its payments, with each of that one's entries in the ledger.
SELECT orders.id, user_id, orders.status, price, pay_deadline, made_at_commission,
       IF(orders.status IN ('paid', 'redeemed', 'shipped') AND paid_order_id IS NULL,
          EXISTS (SELECT * FROM imported WHERE source = 'tb_voucher_order' AND first_id = orders.id), FALSE) AS may_be_paid_before,
       payments.id AS payment_id, payments.status AS payment_status, payments.method, paid_order_id, amount, refunded_in_part,
       undisputed, went_back_twice, refund_tries,
       booked_at, paid, held, owed, disputed, commission, earned
FROM orders FORCE INDEX (of_sale)
LEFT JOIN payments ON payments.order_id = orders.id
LEFT JOIN ledger ON ledger.payment_id = payments.id
WHERE voucher_id = ?
ORDER BY orders.id

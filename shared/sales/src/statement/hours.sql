-- An hour of a period in which a shop's sums, less its summed entries, leave something.
SELECT hour
FROM (SELECT TO_SECONDS(hour) DIV 3600 AS hour, paid, held, refunded, owed, commission, earned
      FROM ledger_hours WHERE shop_id = ? AND ledger_hours.hour >= ? AND ledger_hours.hour < ?
      UNION ALL
      SELECT TO_SECONDS(booked_at) DIV 3600 AS hour, -SUM(paid), -SUM(held), -SUM(refunded), -SUM(owed), -SUM(commission), -SUM(earned)
      FROM ledger FORCE INDEX (of_shop) WHERE shop_id = ? AND booked_at >= ? AND booked_at < ? AND is_summed
      GROUP BY hour) AS sides
GROUP BY hour
HAVING (SUM(paid), SUM(held), SUM(refunded), SUM(owed), SUM(commission), SUM(earned)) <> (0, 0, 0, 0, 0, 0)
LIMIT 1

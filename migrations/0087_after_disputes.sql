ALTER TABLE payments
  -- In cents: what a lost dispute had left, and an admin gave back as store credit. It is a part of `refunded_in_part`.
  ADD COLUMN credited_in_part BIGINT UNSIGNED NOT NULL DEFAULT 0,
  -- In cents: how much `went_back_twice`.
  ADD COLUMN returned_twice BIGINT UNSIGNED NOT NULL DEFAULT 0;

-- It is the operator's loss, and so in none of the places that add up to `paid`.
ALTER TABLE ledger ADD COLUMN lost BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger_hours ADD COLUMN lost BIGINT NOT NULL DEFAULT 0;

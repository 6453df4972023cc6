ALTER TABLE payments
  -- `elsewhere`: a store took the money at its own checkout, and only that store can give it back.
  MODIFY method ENUM ('balance', 'stripe', 'elsewhere') NOT NULL,
  -- The store's id of such a payment. One may pay for several orders.
  ADD COLUMN reference VARCHAR(128) COLLATE utf8mb4_0900_bin;

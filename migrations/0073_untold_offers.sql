-- Offers whose notice is not known to be in its queue. An owner has no other way to hear of one.
CREATE TABLE untold_offers (
  order_id BIGINT UNSIGNED NOT NULL PRIMARY KEY
);

-- What a shop's own systems call the thing. It is one of the terms that an order keeps.
ALTER TABLE vouchers ADD COLUMN sku VARCHAR(64);
ALTER TABLE old_terms ADD COLUMN old_sku VARCHAR(64);

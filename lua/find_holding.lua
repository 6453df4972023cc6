-- Finds the order with which a buyer holds a unit of a sale. Changes nothing.
--
-- KEYS     the sale's keys
-- ARGV     buyer
-- Returns  {1 if Redis has the whole sale, the order or nil, 1 if that order is in the outbox}

local terms, _, buyers, outbox = unpack(KEYS)

local order = redis.call('HGET', buyers, ARGV[1])
local is_reserved = order and redis.call('ZSCORE', outbox, order)
return { redis.call('HGET', terms, 'state') == 'open' and 1 or 0, order, is_reserved and 1 or 0 }

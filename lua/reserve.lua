-- Picks a winner: gives a unit to an order, and puts that order in the outbox in the same step.
-- Run twice with one order id, it has the result of running once.
--
-- KEYS     the sale's keys
-- ARGV     order id, buyer, now in milliseconds, most orders that a buyer may let end, the buyer's ticket
-- Returns  {outcome, value}, mirrored by `Outcome` in functions/seckill/src/reserve.rs

local terms, holders, buyers, outbox, ended, tries = unpack(KEYS)
local order, buyer, now, max_tries, ticket = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]

local state, status, sold_by, begins, ends, stock, withdrawn, ticket_key, wins_per_second = unpack(
  redis.call(
    'HMGET',
    terms,
    'state',
    'status',
    'sold_by',
    'begins',
    'ends',
    'stock',
    'withdrawn',
    'ticket_key',
    'wins_per_second'
  )
)

if state == 'missing' then
  return { 'not_found', 0 }
elseif state == 'closed' then
  return { 'ended', 0 }
elseif state ~= 'open' then
  return { 'not_loaded', 0 }
elseif redis.call('SISMEMBER', ended, order) == 1 then
  return { 'id_used', 0 }
end

-- Before the hours and the stock, so that a winner whose reply was lost always hears of the order.
local held = redis.call('HGET', buyers, buyer)
if held == order then
  return { 'won', order }
elseif held then
  return { redis.call('ZSCORE', outbox, held) and 'already_reserved' or 'already_stored', held }
end

if status == 'delisted' then
  return { 'not_found', 0 }
elseif now >= tonumber(ends) then
  return { 'ended', 0 }
elseif now < tonumber(begins) then
  return { 'not_started', begins }
elseif status == 'paused' then
  return { 'paused', 0 }
elseif sold_by == 'draw' then
  return { 'draw_only', 0 }
elseif sold_by == 'line' or sold_by == 'handover' then
  return { 'sold_out', 0 } -- Whatever is free belongs to those who wait.
elseif redis.call('HLEN', holders) >= stock - withdrawn then
  return { 'sold_out', 0 }
elseif (tonumber(redis.call('HGET', tries, buyer)) or 0) >= max_tries then
  return { 'too_many_tries', 0 }
elseif ticket_key ~= '' and ticket ~= redis.sha1hex(buyer .. ':' .. ticket_key) then
  return { 'ticket_required', 0 }
end

if wins_per_second ~= '' then
  local counted_second, wins = unpack(redis.call('HMGET', terms, 'second', 'wins'))
  local second = math.floor(now / 1000)
  -- Instances disagree a little about the time, so a caller who is one second behind does not restart the count.
  local behind = (tonumber(counted_second) or 0) - second
  if behind ~= 0 and behind ~= 1 then
    redis.call('HSET', terms, 'second', second, 'wins', 1)
  elseif tonumber(wins) < tonumber(wins_per_second) then
    redis.call('HINCRBY', terms, 'wins', 1)
  else
    return { 'too_fast', 0 }
  end
end

if redis.call('HSETNX', holders, order, buyer) == 0 then
  return { 'id_used', 0 }
end
redis.call('HSET', buyers, buyer, order)
redis.call('ZADD', outbox, ARGV[3], order)
return { 'won', order }

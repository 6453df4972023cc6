-- All of a purchase that concerns the buyer alone, in one round trip: what resume_session.lua,
-- count_demand.lua and count_order.lua do, and a note that the buyer has tried the sale.
--
-- KEYS     the user's sessions, bucket and tried sales, the lane's order counter, and the keys of
--          count_demand.lua unless the sale is known not to be running
-- ARGV     token digest, now, lifetime (both in milliseconds), burst, milliseconds to fill the bucket, sale,
--          'reserve' or 'refuse', a random start for the counter, the seconds for which a new count of demand waits
-- Returns  nil without a session; the user id for a sure loser; {user id, milliseconds to wait}; else {user id, 0, counter}

local RENEW_AFTER = 60000 -- A crowd's repeated clicks need not each be a write.
local MAX_TRIED = 32

local sessions, bucket, tried, counter = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local digest, now, lifetime = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local user, expiry = (redis.call('HGET', sessions, digest) or ''):match('(%d+):(%d+)')
if not user or tonumber(expiry) <= now then
  return nil
end
if now + lifetime - expiry >= RENEW_AFTER then
  redis.call('HSET', sessions, digest, string.format('%s:%d', user, now + lifetime))
  redis.call('PEXPIRE', sessions, ARGV[3])
end

-- As in take_token.lua.
local spent = tonumber(redis.call('GET', bucket)) or 0
if spent > 0 then
  local burst, refill = tonumber(ARGV[4]), tonumber(ARGV[5])
  spent = math.max(0, spent - math.max(0, refill - redis.call('PTTL', bucket)) * burst / refill)
  if spent + 1 > burst then
    return { user, math.ceil((spent + 1 - burst) * refill / burst) }
  end
end
redis.call('SET', bucket, spent + 1, 'PX', ARGV[5])

local sale, attempt = ARGV[6], ARGV[7]
local people, unstored = KEYS[5], KEYS[6]
if people and redis.call('PFADD', people, user) == 1 then
  if redis.call('TTL', people) < 0 then
    redis.call('EXPIRE', people, ARGV[9])
  end
  redis.call('SADD', unstored, sale)
end

if attempt == 'reserve' then
  if redis.call('ZADD', tried, ARGV[2], sale) == 1 then
    redis.call('ZREMRANGEBYRANK', tried, 0, -MAX_TRIED - 1)
  end
  redis.call('PEXPIRE', tried, ARGV[3])
elseif not redis.call('ZSCORE', tried, sale) then
  return user -- Most of a crowd ends here, and needs no order id.
end

local count = redis.call('INCR', counter)
if count == 1 then
  count = redis.call('INCRBY', counter, ARGV[8])
end
return { user, 0, count }

-- Reads a session and slides its expiry. Given a bucket, it also takes a token from that.
--
-- KEYS     the user's sessions; optionally a bucket
-- ARGV     token digest, now, lifetime (both in milliseconds); with a bucket: burst, milliseconds to fill it
-- Returns  nil without a session; else the user id; with a bucket, {user id, milliseconds to wait}

local RENEW_AFTER = 60000 -- A crowd's repeated clicks need not each be a write.

local sessions, bucket = KEYS[1], KEYS[2]
local digest, now, lifetime = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local user, expiry = (redis.call('HGET', sessions, digest) or ''):match('(%d+):(%d+)')
if not user or tonumber(expiry) <= now then
  return nil
end
if now + lifetime - expiry >= RENEW_AFTER then
  redis.call('HSET', sessions, digest, string.format('%s:%d', user, now + lifetime))
  redis.call('PEXPIRE', sessions, ARGV[3])
end
if not bucket then
  return user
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
return { user, 0 }

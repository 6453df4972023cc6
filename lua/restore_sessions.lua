-- Copies a user's sessions from MySQL, and notes that Redis now has them all. A later expiry that Redis has stays.
--
-- KEYS  the user's sessions, the note
-- ARGV  milliseconds for which the note holds, lifetime, then a token digest, user id and expiry for each session

local sessions, note = KEYS[1], KEYS[2]

for i = 3, #ARGV, 3 do
  local digest, user, expiry = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local known = (redis.call('HGET', sessions, digest) or ''):match(':(%d+)')
  if tonumber(known or 0) < tonumber(expiry) then
    redis.call('HSET', sessions, digest, user .. ':' .. expiry)
    redis.call('PEXPIRE', sessions, ARGV[2])
  end
end
redis.call('SET', note, '1', 'PX', ARGV[1])

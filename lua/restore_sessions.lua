-- Copies some sessions of one lane from MySQL. A later expiry that Redis has stays.
--
-- KEYS  for each session, its user's sessions; optionally a note, which says that MySQL need not be asked again
-- ARGV  milliseconds for which the note holds, lifetime, then a token digest, user id and expiry for each session

local count = (#ARGV - 2) / 3
local note = KEYS[count + 1]

for i = 1, count do
  local sessions, digest, user, expiry = KEYS[i], ARGV[3 * i], ARGV[3 * i + 1], ARGV[3 * i + 2]
  local known = (redis.call('HGET', sessions, digest) or ''):match(':(%d+)')
  if tonumber(known or 0) < tonumber(expiry) then
    redis.call('HSET', sessions, digest, user .. ':' .. expiry)
    redis.call('PEXPIRE', sessions, ARGV[2])
  end
end
if note then
  redis.call('SET', note, '1', 'PX', ARGV[1])
end

-- Ends the sessions of some users of one lane that MySQL does not have, and moves the lane's mark. A rollback undoes
-- both or neither. A hash may also hold the sessions of another user with the same tag. A session that was
-- opened since MySQL was read is ended too, and its next request restores it.
--
-- KEYS     the lane's mark, then each user's sessions
-- ARGV     the mark as it was read, the new one, milliseconds to keep it, then for each user their id and the digests
--          of their open sessions, in one string
-- Returns  the users who had such a session

local mark, users = KEYS[1], {}

for i = 2, #KEYS do
  local sessions, user, open = KEYS[i], ARGV[2 * i], ARGV[2 * i + 1]
  local all, ended = redis.call('HGETALL', sessions), 0
  for j = 1, #all, 2 do
    if all[j + 1]:match('^%d+') == user and not open:find(all[j], 1, true) then
      ended = ended + redis.call('HDEL', sessions, all[j])
    end
  end
  if ended > 0 then
    users[#users + 1] = user
  end
end

-- A mark that is older than the one that was read has just been rolled back, and the next sweep starts from it.
if tonumber(redis.call('GET', mark) or 0) >= tonumber(ARGV[1]) then
  redis.call('SET', mark, ARGV[2], 'PX', ARGV[3])
end
return users

-- Counts somebody as having asked for a unit of a sale. admit.lua does the same for a purchase.
--
-- KEYS  the lane's HyperLogLog of the sale, the lane's unstored sales
-- ARGV  user, sale, the seconds for which a new count waits for the sweeper

local people, unstored = KEYS[1], KEYS[2]

if redis.call('PFADD', people, ARGV[1]) == 1 then
  if redis.call('TTL', people) < 0 then
    redis.call('EXPIRE', people, ARGV[3])
  end
  redis.call('SADD', unstored, ARGV[2])
end

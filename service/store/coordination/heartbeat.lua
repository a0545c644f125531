#!lua flags=allow-oom
-- Keeps a process among the members for some seconds more, by Redis's clock, and lists them.
local members = KEYS[1]
local leaving, staying, seconds = unpack(ARGV)
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6

if leaving ~= staying then
  redis.call('ZREM', members, leaving)
  redis.call('ZREMRANGEBYSCORE', members, '-inf', now)
end
if staying ~= '' then redis.call('ZADD', members, string.format('%.1f', now + seconds), staying) end
return redis.call('ZRANGEBYSCORE', members, now, '+inf')

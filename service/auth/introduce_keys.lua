#!lua flags=allow-oom
-- Adds a process's signing keys, unless one is withdrawn, or the store has keys and knows none of
-- these.
local signing_keys, withdrawn = unpack(KEYS)
local now, offered = ARGV[1], {unpack(ARGV, 2)}

local known, new = redis.call('EXISTS', signing_keys) == 0, {}
for _, key in ipairs(offered) do
  if redis.call('SISMEMBER', withdrawn, key) == 1 then return 'withdrawn' end
  if redis.call('ZSCORE', signing_keys, key) then known = true else table.insert(new, key) end
end
if not known then return 'unknown' end
for _, key in ipairs(new) do redis.call('ZADD', signing_keys, now, key) end
return 'known'

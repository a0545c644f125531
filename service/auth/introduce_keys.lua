#!lua flags=allow-oom
-- Adds a process's signing keys, unless one is withdrawn, or the store has keys and knows none of
-- these.
local signing_keys, withdrawn = unpack(KEYS)
local now, offered = ARGV[1], {unpack(ARGV, 2)}

local is_withdrawn = redis.call('SMISMEMBER', withdrawn, unpack(offered))
local is_known, new = redis.call('ZMSCORE', signing_keys, unpack(offered)), {}
for i, key in ipairs(offered) do
  if is_withdrawn[i] == 1 then return 'withdrawn' end
  if not is_known[i] then table.insert(new, key) end
end
if #new == #offered and redis.call('EXISTS', signing_keys) == 1 then return 'unknown' end
for _, key in ipairs(new) do redis.call('ZADD', signing_keys, now, key) end
return 'known'

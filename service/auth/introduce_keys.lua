#!lua flags=allow-oom
-- Adds a process's signing keys, unless one is withdrawn, or the store has keys and none of these
-- is still in use.
local signing_keys, withdrawn, replaced = unpack(KEYS)
local now, offered = ARGV[1], {unpack(ARGV, 2)}

local is_withdrawn = redis.call('SMISMEMBER', withdrawn, unpack(offered))
local is_replaced = redis.call('SMISMEMBER', replaced, unpack(offered))
local is_known, new, in_use = redis.call('ZMSCORE', signing_keys, unpack(offered)), {}, false
for i, key in ipairs(offered) do
  if is_withdrawn[i] == 1 then return 'withdrawn' end
  if not is_known[i] then
    table.insert(new, key)
  elseif is_replaced[i] == 0 then
    in_use = true
  end
end
if not in_use and redis.call('EXISTS', signing_keys) == 1 then
  return #new == #offered and 'unknown' or 'replaced'
end
for _, key in ipairs(new) do redis.call('ZADD', signing_keys, now, key) end
return 'known'

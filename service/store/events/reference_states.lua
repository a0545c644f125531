-- For each reference: what it was used for, its sitting, and that sitting's cash-out. It is one
-- script, so that a sitting is never seen to have ended without all that went into it.
local metadata, states = KEYS[1], {}
for i, reference in ipairs(ARGV) do
  local used, sitting = unpack(
    redis.call('HMGET', metadata, 'reference:' .. reference, 'sitting:' .. reference))
  states[i] = {used, sitting, sitting and redis.call('HGET', metadata, 'cashed_out:' .. sitting)}
end
return states

-- Writes the rows of some tables of one partition. A table's are written only if its hash has the
-- version that they were worked out from, so no commit is applied twice.
local outcomes = {}
for i, write in ipairs(cmsgpack.unpack(ARGV[1])) do
  local table_key, expected, version, commands = KEYS[write[1]], write[2], write[3], write[4]
  local found = redis.call('HGET', table_key, 'version') or ''
  if found == version then
    -- This is a resend, after a lost reply.
    outcomes[i] = 'written'
  elseif found ~= expected then
    outcomes[i] = 'overtaken'
  else
    outcomes[i] = pcall(write_rows, table_key, version, commands) and 'written' or 'failed'
  end
end
return outcomes

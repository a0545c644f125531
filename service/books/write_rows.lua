-- Writes the rows that writing.py has packed, and gives the table's hash its new version.
-- A script that calls this has the keys that the commands name, by their numbers.

local function add_to_totals(totals, group, part, sign)
  local place = 0
  for minus, digits in string.gmatch(part or '', '(%-?)(%d+)') do
    -- The amount stays text, since Lua's numbers are not exact above 2^53.
    local name, amount = group .. ' ' .. place, (minus == sign and '' or '-') .. digits
    if digits ~= '0' and type(redis.pcall('HINCRBY', totals, name, amount)) == 'table' then
      -- Readers refuse a total that is no number, until a rebuild.
      redis.call('HSET', totals, name, 'damaged')
    end
    place = place + 1
  end
end

local function set_part(parts, totals, name, new)
  local old, group = redis.call('HGET', parts, name), string.match(name, ' (.*)')
  if old == new then return end
  add_to_totals(totals, group, old, '-')
  add_to_totals(totals, group, new, '')
  redis.call('HSET', parts, name, new)
end

local function write_rows(table_key, version, commands)
  for _, command in ipairs(commands) do
    local name, key = command[1], KEYS[command[2]]
    if name == 'PART' then
      set_part(key, KEYS[command[3]], command[4], command[5])
    else
      redis.call(name, key, unpack(command, 3))
    end
  end
  redis.call('HSET', table_key, 'version', version)
end

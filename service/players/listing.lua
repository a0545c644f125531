-- What every script that may add a player to the app's list begins with. See listing.py.
local player, players, player_words = unpack(KEYS, 1, 3)
local player_id, now = ARGV[1], tonumber(ARGV[2])

-- Takes the player off the list, and gives the score that they had.
local function unlist()
  local words = redis.call('HGET', player, 'words')
  if not words then return nil end
  local row = player_id .. ' ' .. words
  local score = redis.call('ZSCORE', players, row)
  redis.call('ZREM', players, row)
  for word in words:gmatch('[^ ]+') do redis.call('ZREM', player_words, word .. ' ' .. row) end
  redis.call('HDEL', player, 'words')
  return score
end

-- Lists the player under these words, or with none under those that they have. Gives their row.
local function list(words)
  local old = redis.call('HGET', player, 'words')
  words = words or old or ''
  local row = player_id .. ' ' .. words
  if words ~= old then
    redis.call('ZADD', players, unlist() or now - 1e13, row)
    for word in words:gmatch('[^ ]+') do redis.call('ZADD', player_words, 0, word .. ' ' .. row) end
    redis.call('HSET', player, 'words', words)
  end
  return row
end


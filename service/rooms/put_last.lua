-- Puts a table behind all that are fit to play, until someone comes to it or goes.
local it = read(ARGV[1])
if it then write(ARGV[1], it, LAST) end
return 0

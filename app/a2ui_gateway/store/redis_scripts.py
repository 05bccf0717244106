"""What is kept in Redis, and the Lua that changes it in one step.

    a2ui:format             the version of this layout
    a2ui:check:NAME         the key check value of the gateways for one set of agents
    a2ui:conversation:KEY   a hash: owner, label, updated, last, mark, base, and the snapshot up to base
    a2ui:log:KEY            a stream of the entries past base, with their numbers as ids
    a2ui:owner:OWNER        a sorted set of keys, by when they expire
    a2ui:process:PROCESS    1 while the process beats, 0 after its close
    a2ui:pulse              there while any process beats
    a2ui:settling           there for a while after the pulse was broken

A full Redis refuses a script only at its first write, and only if that write takes memory. So CREATE and
APPEND begin with such a write, and the others, which must go on working, do not.
"""

FORMAT = b"1"

_CONVERSATION = """
local key = ARGV[1]
local head, log = KEYS[1], KEYS[2]
local found = redis.call('HMGET', head, 'owner', 'base', 'last', 'mark')
local owner, base, last, mark = found[1], tonumber(found[2]), tonumber(found[3]), tonumber(found[4])

local function touch(keep)
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local listing = 'a2ui:owner:' .. owner
  redis.call('HSET', head, 'updated', string.format('%d.%06d', time[1], time[2]))
  redis.call('PEXPIREAT', head, now + keep)
  redis.call('PEXPIREAT', log, now + keep)
  redis.call('ZREMRANGEBYSCORE', listing, 0, now - 1)
  redis.call('ZADD', listing, now + keep, key)
  if redis.call('PTTL', listing) < tonumber(keep) then redis.call('PEXPIREAT', listing, now + keep) end
end
"""

CREATE = f"""{_CONVERSATION}
local label, keep = ARGV[3], ARGV[4]
if owner then return end
owner = ARGV[2]
redis.call('HSET', head, 'owner', owner, 'label', label, 'base', 0, 'last', 0, 'mark', 0)
redis.call('DEL', log)
touch(keep)
"""

APPEND = f"""{_CONVERSATION}
local entry, before, after, keep, channel, news = unpack(ARGV, 2)
if not owner or mark ~= tonumber(before) then return 0 end
redis.call('XADD', log, (last + 1) .. '-0', 'e', entry)
redis.call('HSET', head, 'last', last + 1, 'mark', after)
touch(keep)
redis.call('PUBLISH', channel, news)
return last + 1
"""

READ = f"""{_CONVERSATION}
local after = tonumber(ARGV[2])
if not owner or after >= last then return {{last or 0, {{}}, false, mark or 0}} end
local snapshot = after < base and redis.call('HGET', head, 'snapshot')
local entries = redis.call('XRANGE', log, after + 1, '+')
if #entries ~= last - (snapshot and base or after) then
  return redis.error_reply('ERR a conversation lacks some of its entries, which were evicted or damaged')
end
for index, entry in ipairs(entries) do entries[index] = entry[2][2] end
return {{last, entries, snapshot, mark}}
"""

COMPACT = f"""{_CONVERSATION}
local number, snapshot = tonumber(ARGV[2]), ARGV[3]
if not owner or number <= base or number > last or mark ~= tonumber(ARGV[4]) then return end
redis.call('XTRIM', log, 'MAXLEN', last - number)
redis.call('HSET', head, 'base', number, 'snapshot', snapshot)
"""

DELETE = f"""{_CONVERSATION}
local channel, news = unpack(ARGV, 2)
if not owner then return end
redis.call('DEL', head, log)
redis.call('ZREM', 'a2ui:owner:' .. owner, key)
redis.call('PUBLISH', channel, news)
"""

OWNED = """
local summaries = {}
for _, key in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
  local found = redis.call('HMGET', 'a2ui:conversation:' .. key, 'label', 'updated')
  if found[1] then table.insert(summaries, {key, found[1], found[2]}) end
end
return summaries
"""

# It also restores the format and the check, which a Redis without persistence forgets.
BEAT = """
local process, check = KEYS[1], KEYS[2]
local lease, gap, value, keep, format = unpack(ARGV)
if redis.call('PEXPIRE', 'a2ui:pulse', gap) == 0 then
  redis.call('SET', 'a2ui:pulse', 1, 'PX', gap)
  redis.call('SET', 'a2ui:settling', 1, 'PX', lease)
end
redis.call('SET', process, 1, 'PX', lease)
redis.call('SET', 'a2ui:format', format, 'NX')
redis.call('SET', check, value, 'NX')
redis.call('PEXPIRE', check, keep + lease)
"""

LEAVE = """
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], 0, 'EX', 3600)
"""

# Silence proves a death only if Redis was there to hear a beat for a whole lease.
ALIVE = """
local said = redis.call('GET', KEYS[1])
if said then return said == '1' end
return redis.call('EXISTS', 'a2ui:pulse') == 0 or redis.call('EXISTS', 'a2ui:settling') == 1
"""

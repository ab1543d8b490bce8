-- Slurm's job_submit plug-in for allot. It carries a request's fields to the engine, and assigns those that come back.
-- They travel in a pipe, so nothing that a submitter wrote reaches a shell.

local FOLDER = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$")
local SETTINGS_FILE = FOLDER .. "allot_settings.lua"
local DEFAULTS = {
  mode = "enforce", deadline = 1, pause = 30, on_failure = "refuse", groups = true,
  record_jobs = false, record_names = false, command = false, rules = false,
}
local KILLED = 128 + 9
-- Seconds for which a user's groups are remembered, and after which the engine is started anew.
local GROUPS_LAST, ENGINE_LASTS = 60, 600

-- The fields that size or place a job, each with the value that Slurm gives it when it is not set.
local UNSET_16, UNSET_32 = 65534, 4294967294
local FIELDS = {
  account = false, qos = false, partition = false, features = false, exc_nodes = false, req_nodes = false,
  min_nodes = UNSET_32, max_nodes = UNSET_32, num_tasks = UNSET_32, ntasks_per_node = UNSET_16,
  ntasks_per_tres = UNSET_16, ntasks_per_core = UNSET_16, sockets_per_node = UNSET_16, shared = UNSET_16,
  cpus_per_task = UNSET_16, pn_min_cpus = UNSET_16, min_cpus = UNSET_32, cpus_per_tres = false,
  min_mem_per_node = false, min_mem_per_cpu = false, mem_per_tres = false,
  tres_per_job = false, tres_per_node = false, tres_per_socket = false, tres_per_task = false,
  time_limit = UNSET_32, time_min = UNSET_32,
}
local PARTITION_FIELDS = {
  "nodes", "flag_default", "default_time", "max_time", "def_mem_per_cpu", "def_mem_per_node", "max_mem_per_cpu",
}
-- What sbatch exports and srun reads back.
local VARIABLES = {
  "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_CPUS_PER_GPU", "SLURM_MEM_PER_GPU", "SLURM_GPUS",
  "SLURM_GPUS_PER_NODE", "SLURM_GPUS_PER_SOCKET", "SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_TRES_BIND",
}

local function output_of(command)
  local pipe = assert(io.popen(command))
  local text = pipe:read("*a")
  pipe:close()
  return text
end

-- While the controller runs this, /proc/PID/exe is the controller.
local VERSION = output_of("/proc/$PPID/exe -V 2>/dev/null || slurmctld -V")
local paused_until = {}
-- By job id, what the engine asked to be told at the job's next update.
local kept = {}
math.randomseed(os.time())

-- JSON --------------------------------------------------------------------------------------------------------------

local UTF8_SEQUENCES = {
  "[\194-\223][\128-\191]",
  "\224[\160-\191][\128-\191]",
  "[\225-\236\238\239][\128-\191][\128-\191]",
  "\237[\128-\159][\128-\191]",
  "\240[\144-\191][\128-\191][\128-\191]",
  "[\241-\243][\128-\191][\128-\191][\128-\191]",
  "\244[\128-\143][\128-\191][\128-\191]",
}

local function as_utf8(text)
  local rest = text
  for _, sequence in ipairs(UTF8_SEQUENCES) do rest = rest:gsub(sequence, " ") end
  return rest:find("[\128-\255]") and (text:gsub("[\128-\255]", "?")) or text
end

local function encode(value)
  if type(value) == "string" then
    return '"' .. as_utf8(value):gsub('[%c"\\]', function(char) return ("\\u%04x"):format(char:byte()) end) .. '"'
  elseif type(value) ~= "table" then
    return type(value) == "number" and ("%.17g"):format(value) or tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = (value[1] and "" or encode(key) .. ":") .. encode(item) end
  return (value[1] and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function decode_string(text, at)
  local pieces = {}
  while true do
    local run, mark, after = text:match('^([^"\\]*)(.)()', at)
    pieces[#pieces + 1] = assert(run)
    if mark == '"' then return table.concat(pieces), after end
    local letter = text:sub(after, after)
    -- The engine writes \u only for control characters.
    pieces[#pieces + 1] = letter == "u" and "?" or ESCAPES[letter] or letter
    at = after + (letter == "u" and 5 or 1)
  end
end

-- Reads the engine's compact JSON. Returns the value and the place after it.
local function decode(text, at)
  local first = text:sub(at, at)
  if first == '"' then return decode_string(text, at + 1) end
  if first ~= "{" and first ~= "[" then
    local word, after = text:match("^([%w.+-]+)()", at)
    return tonumber(assert(word)) or word == "true" or nil, after
  end
  local result, count = {}, 0
  if text:find("^[%]}]", at + 1) then return result, at + 2 end
  repeat
    count = count + 1
    local key = count
    if first == "{" then key, at = decode_string(text, at + 2) end
    result[key], at = decode(text, at + 1)
  until text:sub(at, at) ~= ","
  return result, at + 1
end

-- Files and commands -------------------------------------------------------------------------------------------------

local function quoted(words)
  local each = {}
  for index, word in ipairs(words) do each[index] = "'" .. tostring(word):gsub("'", "'\\''") .. "'" end
  return table.concat(each, " ")
end

local function read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local text = file:read("*a")
  file:close()
  return text
end

local function take(path)
  local text = read(path) or ""
  os.remove(path)
  return text
end

-- Gives a command's status, output and errors, or raises that it was late. It is then left alone for a while.
local function run(settings, name, command, text)
  if os.time() < (paused_until[name] or 0) then error(name .. " missed its deadline a moment ago", 0) end
  local input, output, errors = os.tmpname(), os.tmpname(), os.tmpname()
  local file = assert(io.open(input, "wb"))
  file:write(text)
  file:close()
  -- It writes to files: a process that it left behind could hold a pipe open past the deadline.
  local status = tonumber(output_of(("timeout -s KILL %s %s <%s >%s 2>%s; echo $?"):format(
    quoted({ settings.deadline }), command, quoted({ input }), quoted({ output }), quoted({ errors }))))
  os.remove(input)
  local printed, complaint = take(output), take(errors)
  if status == KILLED then
    paused_until[name] = os.time() + settings.pause
    error(("%s did not answer within %s s"):format(name, settings.deadline), 0)
  end
  return status, printed, complaint
end

-- Runs the engine between two named pipes and its own output. Lua cannot wait with a limit, so it writes a line to
-- `watch` before each request and another after the reply, and this kills the engine if the second is late. `timeout 0`
-- sets no limit, but makes a group of the engine and whatever that starts.
local KEEPER = [[
deadline=$1; shift
folder=$(mktemp -d) && mkfifo "$folder/requests" "$folder/watch" || exit
echo "$folder"
exec 3<"$folder/requests" 4<"$folder/watch" 5>"$folder/errors" 6<"$folder/errors"
rm -r "$folder"
timeout 0 sh -c '"$@" 2>&5; echo "ended with status $?: $(tail -c 2000 <&6 | tr "\n" " ")"' sh "$@" <&3 4<&- &
exec 3<&-
while read -r _ <&4 && timeout -s KILL "$deadline" sh -c 'read -r _' <&4; do :; done
kill -KILL "-$!" "$!"
echo late]]
local engine

local function stop_engine()
  for _, pipe in ipairs(engine and { engine.requests, engine.watch, engine.replies } or {}) do pipe:close() end
  engine = nil
end

-- One line to the engine and one back. It stays running, since loading the rules takes far longer than a decision.
local function exchange(settings, line)
  if os.time() < (paused_until.engine or 0) then error("the engine missed its deadline a moment ago", 0) end
  local command = ("%s %s serve --reload %s 2>/dev/null &"):format(
    quoted({ "sh", "-c", KEEPER, "sh", settings.deadline }), quoted(settings.command), quoted(settings.rules))
  if engine and (engine.command ~= command or os.time() > engine.since + ENGINE_LASTS) then stop_engine() end
  local is_new = not engine
  if is_new then
    local replies = assert(io.popen(command))
    local folder = replies:read("*l") or replies:close() and error("cannot make named pipes for the engine", 0)
    local requests, watch = assert(io.open(folder .. "/requests", "w")), assert(io.open(folder .. "/watch", "w"))
    engine = { command = command, since = os.time(), replies = replies, requests = requests, watch = watch }
  end
  local function send(pipe, text) return pipe:write(text, "\n") and pipe:flush() end
  send(engine.watch, "")
  send(engine.requests, line)
  local text = engine.replies:read("*l") or "ended"
  send(engine.watch, "")
  local is_json, reply = pcall(decode, text, 1)
  if is_json and type(reply) == "table" and reply.slurm then return reply.slurm end
  if is_json and type(reply) == "table" and reply.failed then error(reply.failed.message, 0) end
  stop_engine()
  -- It may have been killed since the last job.
  if not is_new and text:find("^ended") then return exchange(settings, line) end
  if not text:find("late$") then error("the engine " .. (text:find("^ended") and "" or "said ") .. text:sub(1, 2000), 0) end
  paused_until.engine = os.time() + settings.pause
  error(("the engine did not answer within %s s"):format(settings.deadline), 0)
end

-- A file that cannot be written is no reason to turn a job away.
local function record(settings, line)
  local append = quoted({ "sh", "-c", 'umask 077 && cat >>"$0"', settings.record_jobs })
  local succeeded, status, _, complaint = pcall(run, settings, "the record of jobs", append, line .. "\n")
  if status ~= 0 then slurm.log_error("allot: the job is not recorded: %s", succeeded and complaint or status) end
end

-- What the engine is told --------------------------------------------------------------------------------------------

local function picked(source, names)
  local values = {}
  for _, name in ipairs(names) do values[name] = source[name] end
  return values
end

local function fields_of(job)
  local fields = {}
  for name, unset in pairs(FIELDS) do
    if job[name] ~= unset then fields[name] = job[name] end
  end
  return fields
end

local function labelled(fields, job)
  fields.name, fields.comment = job.name, job.comment
  return fields
end

-- slurm.conf with the files that it includes. Only it says how large the nodes are, and what a job gets by default.
local function config_text(path, folder, depth)
  local text = read(path)
  if not text then slurm.log_error("allot: cannot read %s, so the nodes and defaults there are not known", path) end
  text = ("\n" .. (text or "")):gsub("#[^\n]*", "")
  return (text:gsub("\n[ \t]*[Ii][Nn][Cc][Ll][Uu][Dd][Ee][ \t]+(%S+)", function(name)
    name = name:gsub("%%c", slurm.CLUSTER_NAME or "%%c")
    return depth < 8 and config_text(name:find("^/") and name or folder .. name, folder, depth + 1) or ""
  end))
end

local known_groups = { since = 0 }

-- Without an answer there are none, and only a rule that reads them fails.
local function groups_of(settings, user_name)
  if not (settings.groups and user_name) then return nil end
  if os.time() > known_groups.since + GROUPS_LAST then known_groups = { since = os.time(), of = {} } end
  if known_groups.of[user_name] then return known_groups.of[user_name] end
  local command = quoted({ "id", "-Gnz", "--", user_name })
  local succeeded, status, text = pcall(run, settings, "the look-up of groups", command, "")
  if not succeeded then return nil, slurm.log_error("allot: %s", status) end
  local groups = {}
  for name in text:gmatch("[^%c]+") do groups[#groups + 1] = name end
  known_groups.of[user_name] = groups[1] and groups
  return known_groups.of[user_name]
end

-- Gives the engine's reply, or raises why there is none. `owner` is the job, or for an update its record.
local function ask(settings, call, owner, partitions)
  local config = os.getenv("SLURM_CONF") or FOLDER .. "slurm.conf"
  call["do"], call.version, call.seed = "slurm", VERSION, math.random(2 ^ 30)
  call.config, call.partitions = config_text(config, config:match("^(.-)[^/]*$"), 0), {}
  for name, partition in pairs(partitions) do call.partitions[name] = picked(partition, PARTITION_FIELDS) end
  call.user_id, call.user_name, call.groups = owner.user_id, owner.user_name, groups_of(settings, owner.user_name)
  call.is_batch, call.record_names = owner.script ~= nil, settings.record_names
  return exchange(settings, encode(call))
end

-- What is done with its reply ----------------------------------------------------------------------------------------

local function log(format, ...)
  slurm.log_info("allot: %s", (format:format(...):gsub("%c+", " ")))
end

local function refuse(settings, subject, why)
  if settings.mode == "shadow" then
    log("shadow: %s would be refused: %s", subject, why)
    return slurm.SUCCESS
  end
  log("%s is refused: %s", subject, why)
  slurm.log_user("allot: %s", why)
  return slurm.ERROR
end

local function submit(settings, job, partitions)
  local call = picked(job, { "default_account", "default_qos" })
  call.fields = labelled(fields_of(job), job)
  call.fields.bitflags, call.is_heterogeneous = job.bitflags, job.het_job_offset ~= UNSET_32
  call.environment = job.script and picked(job.environment, VARIABLES)
  local reply = ask(settings, call, job, partitions)
  local subject = ("job `%s` of %s"):format(job.name or "unnamed", job.user_name or job.user_id)
  if settings.record_jobs then record(settings, reply.job) end
  for _, warning in ipairs(reply.warnings) do log("%s: %s", subject, warning) end
  if reply.refusal then return refuse(settings, subject, reply.refusal) end
  if settings.mode == "shadow" then
    if reply.options then log("shadow: %s would get %s", subject, reply.options) end
    return slurm.SUCCESS
  end
  for name, value in pairs(reply.fields or {}) do job[name] = value end
  for name, value in pairs(reply.environment or {}) do job.environment[name] = value end
  if reply.options then slurm.log_user("allot: the job gets %s", reply.options) end
  return slurm.SUCCESS
end

local function modify(settings, update, job, partitions)
  local id = ("%d"):format(job.job_id)
  local call = { fields = labelled(fields_of(update), update), record = labelled(fields_of(job), job), kept = kept[id] }
  local reply = ask(settings, call, job, partitions)
  if reply.refusal then return refuse(settings, "the update of job " .. id, reply.refusal) end
  for other in pairs(kept) do
    if not slurm.jobs[other] then kept[other] = nil end
  end
  kept[id] = reply.keep
  return slurm.SUCCESS
end

local function check(settings)
  for key in pairs(settings) do assert(DEFAULTS[key] ~= nil, "unknown setting `" .. key .. "`") end
  assert(settings.command and settings.rules, "set `command` and `rules` in " .. SETTINGS_FILE)
  assert(settings.deadline > 0, "`deadline` must be more than 0 seconds")
  assert(settings.mode == "enforce" or settings.mode == "shadow", '`mode` must be "shadow" or "enforce"')
  assert(settings.record_jobs ~= true, "`record_jobs` must be a file's path")
end

-- Runs `step` with the settings, and follows them if it fails.
local function guarded(noun, step, ...)
  local settings = DEFAULTS
  local succeeded, result = pcall(function(...)
    settings = setmetatable(dofile(SETTINGS_FILE), { __index = DEFAULTS })
    check(settings)
    return step(settings, ...)
  end, ...)
  if succeeded then return result end
  slurm.log_error("allot: %s", tostring(result))
  if settings.mode == "shadow" then return slurm.SUCCESS end
  local accepts = settings.on_failure == "accept"
  slurm.log_user("allot: the site's rules cannot be checked now, so the %s is %s", noun,
    accepts and "accepted as submitted" or "refused; try again later")
  return accepts and slurm.SUCCESS or slurm.ERROR
end

function slurm_job_submit(job, partitions)
  return guarded("job", submit, job, partitions)
end

function slurm_job_modify(update, job, partitions, uid)
  if uid == 0 or next(fields_of(update)) == nil then return slurm.SUCCESS end
  return guarded("update", modify, update, job, partitions)
end

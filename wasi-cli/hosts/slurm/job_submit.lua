-- Slurm's job_submit plug-in for allot: passes each request to the engine, and applies the decision or shows the
-- refusal. The job travels in a file, so nothing that a submitter wrote reaches a shell.

local SETTINGS_FILE = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$") .. "allot_settings.lua"
local DEFAULTS = { deadline = 1, pause = 30, on_failure = "refuse" }
local UNSET_16, UNSET_32, UNSET_64 = 65534, 4294967294, 2 ^ 62
local KILLED = 128 + 9
local GPU_FIELDS = { "tres_per_node", "tres_per_job", "tres_per_task", "tres_per_socket" }

-- Slurm 23.11 changed `gres:gpu` to `gres/gpu`. While the controller runs this, /proc/PID/exe is the controller.
local function gres_prefix()
  local pipe = assert(io.popen("/proc/$PPID/exe -V 2>/dev/null || slurmctld -V"))
  local year, month = pipe:read("*a"):match("(%d+)%.(%d+)")
  pipe:close()
  return year and tonumber(year) * 100 + tonumber(month) < 2311 and "gres:" or "gres/"
end

local GRES_PREFIX = gres_prefix()
local paused_until = 0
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

-- The request -------------------------------------------------------------------------------------------------------

local function given(number, unset)
  return type(number) == "number" and number > 0 and number < unset and number or nil
end

local function tasks_per_node(job)
  local tasks, nodes = given(job.num_tasks, UNSET_32) or 1, given(job.min_nodes, UNSET_32) or 1
  return given(job.ntasks_per_node, UNSET_16) or math.ceil(tasks / nodes)
end

-- Parts a TRES list into its GPUs, as a count and types, and its other items.
local function split_gpus(list)
  local count, types, others = 0, {}, {}
  for item in (list or ""):gmatch("[^,]+") do
    local rest = (item:gsub("^gres[:/]", "") .. ":"):match("^gpu[:=](.*)$")
    if rest then
      local model, amount = rest:match("^(.-)[:=]?(%d+):$")
      if not model or not (model == "" or rest:find("[:=]%d+:$")) then model, amount = rest:sub(1, -2), 1 end
      count = count + tonumber(amount)
      types[#types + 1] = model ~= "" and model or nil
    else
      others[#others + 1] = item
    end
  end
  return count, types, others
end

-- Sizes are per task for cores, and per node for memory and GPUs.
local function request_of(job)
  local cores, tasks = given(job.cpus_per_task, UNSET_16), tasks_per_node(job)
  local scale = {
    tres_per_job = 1 / (given(job.min_nodes, UNSET_32) or 1),
    tres_per_task = tasks,
    tres_per_socket = given(job.sockets_per_node, UNSET_16),
  }
  local gpus, models = 0, nil
  for _, field in ipairs(GPU_FIELDS) do
    local count, types = split_gpus(job[field])
    gpus = math.max(gpus, math.ceil(count * (scale[field] or 1)))
    models = types[1] and types or models
  end
  local per_cpu, minutes = given(job.min_mem_per_cpu, UNSET_64), given(job.time_limit, UNSET_32)
  local per_gpu = tonumber((job.mem_per_tres or ""):match("gpu[:=](%d+)") or "")
  local mebibytes = given(job.min_mem_per_node, UNSET_64) or per_cpu and per_cpu * (cores or 1) * tasks
  mebibytes = mebibytes or per_gpu and per_gpu * gpus
  return {
    cores = cores,
    mem = mebibytes and mebibytes / 1024,
    gpus = gpus > 0 and gpus or nil,
    walltime = minutes and minutes * 60,
    accelerator = models and { models = models },
  }
end

local function document_of(job, request, uid)
  local account = job.account or job.default_account
  return {
    tool = { id = job.name or "unnamed" },
    user = { id = uid, email = job.user_name or tostring(uid), roles = account and { account } },
    request = request,
    params = {
      partition = job.partition,
      account = account,
      qos = job.qos,
      comment = job.comment,
      constraint = job.features,
      gres = job.tres_per_node,
      nodes = given(job.min_nodes, UNSET_32),
      tasks = given(job.num_tasks, UNSET_32),
      batch = job.script ~= nil,
    },
  }
end

-- The engine --------------------------------------------------------------------------------------------------------

local function quoted(words)
  local each = {}
  for index, word in ipairs(words) do each[index] = "'" .. tostring(word):gsub("'", "'\\''") .. "'" end
  return table.concat(each, " ")
end

local function take(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a") or ""
  if file then file:close() end
  os.remove(path)
  return text
end

-- Returns the engine's reply, or raises why there is none.
local function ask(settings, document)
  if os.time() < paused_until then error("the engine missed its deadline a moment ago", 0) end
  local input, output, errors = os.tmpname(), os.tmpname(), os.tmpname()
  local file = assert(io.open(input, "wb"))
  file:write(encode({ ["do"] = "decide", job = document, render = "slurm", seed = math.random(2 ^ 30) }), "\n")
  file:close()
  -- The engine writes to files: a process that it left behind could hold a pipe open past the deadline.
  local shell = assert(io.popen(("timeout -s KILL %s %s serve %s <%s >%s 2>%s; echo $?"):format(
    quoted({ settings.deadline }), quoted(settings.command), quoted(settings.rules),
    quoted({ input }), quoted({ output }), quoted({ errors }))))
  local status = tonumber(shell:read("*l") or "")
  shell:close()
  os.remove(input)
  local text, complaint = take(output), take(errors)
  if status == KILLED then
    paused_until = os.time() + settings.pause
    error(("the engine did not answer within %s s"):format(settings.deadline), 0)
  end
  local is_json, reply = pcall(decode, text, 1)
  if status == 0 and is_json and type(reply) == "table" and reply.decision then return reply end
  error(("the engine ended with status %s: %s"):format(tostring(status), (complaint .. text):sub(1, 2000)), 0)
end

-- The decision ------------------------------------------------------------------------------------------------------

local function joined(own, added, separator)
  return own and own ~= "" and own .. separator .. added or added
end

local function grouped(features)
  return features and features:find("|", 1, true) and not features:find("[%[(]") and "(" .. features .. ")" or features
end

-- Each puts one of sbatch's options, as the engine writes it, into `changes`.
local OPTIONS = {
  ["job-name"] = function() end,
  ["cpus-per-task"] = function(value, changes, job)
    local cores, tasks = tonumber(value), tasks_per_node(job)
    changes.cpus_per_task = cores
    changes.pn_min_cpus = cores * (given(job.ntasks_per_node, UNSET_16) or 1)
    changes.min_cpus = cores * (given(job.num_tasks, UNSET_32) or tasks * (given(job.min_nodes, UNSET_32) or 1))
    -- From 23.11 Slurm repeats the count here.
    local per_task = changes.tres_per_task or job.tres_per_task
    changes.tres_per_task = per_task and (per_task:gsub("cpu([:=])%d+", "cpu%1" .. value))
  end,
  mem = function(value, changes, job, request)
    local mebibytes = tonumber(value:match("%d+"))
    -- Memory asked for by the CPU or GPU stays so, unless the rules changed the amount or what it is counted by.
    local is_same = request.mem == mebibytes / 1024 and given(job.min_mem_per_cpu, UNSET_64)
    if is_same and changes.cpus_per_task == (request.cores or 1) then return end
    changes.min_mem_per_node, changes.mem_per_tres = mebibytes, job.mem_per_tres and ""
  end,
  time = function(value, changes)
    local days, hours, minutes = value:match("^(%d+)-(%d+):(%d+)")
    changes.time_limit = (tonumber(days) * 24 + tonumber(hours)) * 60 + tonumber(minutes)
  end,
  partition = function(value, changes) changes.partition = value end,
  gres = function(value, changes) changes.tres_per_node = joined(changes.tres_per_node, "gres:" .. value, ",") end,
  gpus = function(value, changes) changes.tres_per_job = joined(changes.tres_per_job, "gres:gpu:" .. value, ",") end,
  nodes = function(value, changes) changes.min_nodes, changes.max_nodes = tonumber(value), tonumber(value) end,
  constraint = function(value, changes, job) changes.features = joined(grouped(job.features), grouped(value), "&") end,
  exclude = function(value, changes, job) changes.exc_nodes = joined(job.exc_nodes, value, ",") end,
  exclusive = function(_, changes) changes.shared = 0 end,
}

-- Works out every change before making any, so that a failure leaves the job as it was submitted.
local function apply(job, request, options)
  local changes, names, shown = {}, {}, {}
  for _, field in ipairs(GPU_FIELDS) do
    changes[field] = job[field] and table.concat(select(3, split_gpus(job[field])), ",")
  end
  for name in pairs(options) do names[#names + 1] = name end
  table.sort(names)
  for _, name in ipairs(names) do
    assert(OPTIONS[name], "job_submit.lua is too old for the option --" .. name)(options[name], changes, job, request)
    if name ~= "job-name" then
      shown[#shown + 1] = "--" .. name .. (options[name] == true and "" or "=" .. options[name])
    end
  end
  for field, value in pairs(changes) do
    job[field] = field:find("^tres_") and (value:gsub("gres:", GRES_PREFIX)) or value
  end
  if request.gpus and not (options.gres or options.gpus) then shown[#shown + 1] = "and no GPU" end
  if shown[1] then slurm.log_user("allot: the job gets %s", table.concat(shown, " ")) end
end

local function submit(settings, job, uid)
  local request = request_of(job)
  local reply = ask(settings, document_of(job, request, uid))
  for _, source in ipairs({ reply.decision, reply.rendered or {} }) do
    for _, warning in ipairs(source.warnings or {}) do slurm.log_info("allot: %s", warning.message) end
  end
  if not reply.rendered then
    slurm.log_user("allot: %s", reply.not_rendered or reply.decision.message)
    return slurm.ERROR
  end
  apply(job, request, reply.rendered.data)
  return slurm.SUCCESS
end

function slurm_job_submit(job, _, uid)
  local settings = DEFAULTS
  local succeeded, result = pcall(function()
    settings = setmetatable(dofile(SETTINGS_FILE), { __index = DEFAULTS })
    for key in pairs(settings) do
      assert(DEFAULTS[key] or key == "command" or key == "rules", "unknown setting `" .. key .. "`")
    end
    assert(settings.command and settings.rules, "set `command` and `rules` in " .. SETTINGS_FILE)
    assert(settings.deadline > 0, "`deadline` must be more than 0 seconds")
    return submit(settings, job, uid)
  end)
  if succeeded then return result end
  local accepts = settings.on_failure == "accept"
  slurm.log_error("allot: %s", tostring(result))
  slurm.log_user("allot: the site's rules cannot be checked now, so the job is %s",
    accepts and "accepted as submitted" or "refused; try again later")
  return accepts and slurm.SUCCESS or slurm.ERROR
end

-- `scontrol update` would otherwise undo the decision.
function slurm_job_modify(job, _, _, uid)
  local request = request_of(job)
  local changes_size = next(request) or given(job.min_cpus, UNSET_32) or given(job.pn_min_cpus, UNSET_16)
  if uid == 0 or not (changes_size or job.partition or job.features or job.exc_nodes) then return slurm.SUCCESS end
  slurm.log_user("allot: the site's rules size and place each job; cancel it and submit it again")
  return slurm.ERROR
end

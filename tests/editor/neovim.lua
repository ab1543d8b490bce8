-- Neovim edits a site through `allot lsp`, set up by the manual's own lines: nvim --clean -l tests/editor/neovim.lua
local manual = table.concat(vim.fn.readfile("docs/start/editors.md"), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()
vim.cmd("filetype on")

local site = vim.fn.tempname() .. " é"
local tool = table.concat(vim.fn.readfile("examples/gpu/omics_learn.xml"), "\n")
for name, text in pairs({
  ["allot.yml"] = "version: 1\nrules: [base.yml, tools.yml, more.yml.j2]\nvars: [vars.yml]\ntools: [learn.xml]\n",
  ["base.yml"] = [[
global:
  context: {large_input: 10}
tools:
  base: {abstract: true, cores: 2, mem: 8}
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0}
  gpu: {runner: slurm, scheduling: {accept: [cuda]}}
]],
  ["tools.yml"] = ([[
tools:
  omics_learn:
    inherits: base
    env: {NOTE: "😀😀 {corse}"}
    scheduling: {prefer: [cuda]}
    gpus: 1
    rules:
      - if: input_size > large_input
        mem: 64
      - {id: "😀😀", if: input_size > 99, gpu: 2}
]]):gsub("\n", "\r\n"),
  ["more.yml.j2"] = "tools:\n{% for name in names %}\n  {{ name }}:\n    memory: 4\n{% endfor %}\n",
  ["vars.yml"] = "names: [sort]\n",
  ["learn.xml"] = tool,
  ["playbook.yml"] = "- hosts: all\n",
}) do
  vim.fn.mkdir(site, "p")
  vim.fn.writefile(vim.split(text, "\n"), site .. "/" .. name, "b")
end

local function same(found, expected)
  assert(vim.deep_equal(found, expected), debug.traceback(vim.inspect(found) .. " is not " .. vim.inspect(expected)))
end

local function has(text, part)
  assert(text:find(part, 1, true), debug.traceback("no " .. part .. " in " .. text))
end

local function open(name)
  vim.cmd.edit(vim.fn.fnameescape(site .. "/" .. name))
  assert(vim.wait(120000, function()
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    return client and client.initialized
  end), "no server for " .. name)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

--- Waits until the text that is underlined in a file is this.
local function underlines(name, expected)
  local function underlined()
    local buffer, found = vim.fn.bufadd(site .. "/" .. name), {}
    vim.fn.bufload(buffer)
    for _, it in ipairs(vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } })) do
      local _, lines = pcall(vim.api.nvim_buf_get_text, buffer, it.lnum, it.col, it.end_lnum, it.end_col, {})
      table.insert(found, lines[1])
    end
    table.sort(found)
    return found
  end
  vim.wait(60000, function() return vim.deep_equal(underlined(), expected) end)
  same(underlined(), expected)
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local reply = assert(vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync("textDocument/" .. method, params, 60000, vim.fn.bufnr()))
  assert(not reply.err, vim.inspect(reply.err))
  return reply.result
end

local function go(pattern)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

local function places(found)
  return vim.tbl_map(function(it) return vim.fs.basename(it.uri) .. ":" .. it.range.start.line + 1 end, found)
end

--- Types a last line, takes the first completion, and gives the line as it then is.
local function completed(line)
  vim.o.virtualedit = "onemore"
  vim.api.nvim_buf_set_lines(0, -1, -1, true, vim.split(line, "\n"))
  vim.api.nvim_win_set_cursor(0, { vim.fn.line("$"), #vim.fn.getline("$") })
  local first = assert(ask("completion").items[1], "nothing is offered after " .. line)
  vim.lsp.util.apply_text_edits({ first.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  local result = vim.fn.getline("$")
  vim.api.nvim_buf_set_lines(0, -1 - #vim.split(line, "\n"), -1, true, {})
  return result
end

-- Findings, after emoji and in a template that is not open, and their fixes.
open("tools.yml")
same(vim.bo.fileformat, "dos")
underlines("tools.yml", { "corse", "gpu" })
underlines("more.yml.j2", { "memory" })
go("gpu:")
local range = vim.lsp.util.make_range_params(0, "utf-16").range
vim.lsp.util.apply_workspace_edit(ask("codeAction", { range = range, context = { diagnostics = {} } })[1].edit, "utf-16")
has(text(), '"😀😀", if: input_size > 99, gpus: 2}')
vim.cmd("%s/corse/cores/")
underlines("tools.yml", {})

-- Completion, in text that is half typed.
same(completed("    max_gp"), "    max_gpus: ")
same(completed("      - if: helpers.job_args_m"), "      - if: helpers.job_args_match")
same(completed("      - if: len('😀') and large_"), "      - if: len('😀') and large_input")
same(completed("      - scheduling: {require: [cu"), "      - scheduling: {require: [cuda")
same(completed("  other:\n    inherits: ba"), "    inherits: base")
local match = "      - if: |\n          helpers.job_args_match(job, app, {'training': {'model': {'"
has(completed(match .. "ki"), "{'kind")
has(completed(match .. "kind': 'GN"), "'GNN")
has(completed("      - if: |\n          job.get_param_values(app)['tr"), "['training")

-- Hover, definitions, references, symbols and hints.
go("omics_learn")
has(ask("hover").contents.value, "base.yml:4")
go("gpus")
has(ask("hover").contents.value, "GPU")
for word, place in pairs({ base = "base.yml:4", cuda = "base.yml:7", large_input = "base.yml:2" }) do
  go(word)
  same(places(ask("definition")), { place })
end
go("large_input")
same(places(ask("references", { context = { includeDeclaration = true } })), { "base.yml:2", "tools.yml:8" })
same(ask("documentSymbol")[1].children[1].name, "omics_learn")
local whole = { start = { line = 0, character = 0 }, ["end"] = { line = 99, character = 0 } }
has(ask("inlayHint", { range = whole })[1].label, "gpu")

-- Formatting keeps the line ends.
vim.lsp.buf.format({ timeout_ms = 60000 })
has(text(), "inherits: base\n    gpus: 1")
assert(not text():find("\r"))

-- An unsaved edit to one file shows in another, and broken YAML there silences nothing here.
open("base.yml")
has(completed("tools:\n  omics_l"), "omics_learn")
vim.cmd("%s/large_input/huge_input/")
underlines("tools.yml", { "large_input" })
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "  broken: {runner: [" })
open("tools.yml")
same(completed("      - if: huge_"), "      - if: huge_input")
open("more.yml.j2")
same(completed("  late:\n    cor"), "    cores: ")
open("playbook.yml")
same(ask("completion"), nil)
print("Neovim: all passed")

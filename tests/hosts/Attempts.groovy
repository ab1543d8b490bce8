// Usage: groovy Attempts.groovy CONFIG. Evaluates a Nextflow config as Groovy, and prints as JSON each process's
// directives at attempts 1 to 3, and what is done about some exit statuses.
def text = new File(args[0]).text.replaceAll(/withName: '(\w+)' \{/, 'withName(\'$1\') {')
def (task, processes, binding) = [[:], [:], new Binding()]
def given = [task: task, process: { it() }]
given.withName = { name, body ->
    def outer = new HashMap(binding.variables)
    body()
    def own = binding.variables.findAll { !outer.containsKey(it.key) }
    processes[name] = (1..3).collect { attempt ->
        task.attempt = attempt
        own.collectEntries { key, value -> [key, value instanceof Closure ? value() : value] }
    }
    own.each { binding.variables.remove(it.key) }
}
binding.variables.putAll(given)
new GroovyShell(binding).evaluate(text)
def strategies = [1, 137, 140].collect { task.exitStatus = it; binding.errorStrategy.call() }
println groovy.json.JsonOutput.toJson([processes: processes, strategies: strategies, retries: binding.maxRetries])

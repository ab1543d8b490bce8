// groovy Tasks.groovy < RUNS.json: evaluates Nextflow configs as Groovy, and prints what each task would get.
//
// A run is {configs, profiles, params, calls}, and a call is {names, labels, directives}: its names from the plainest
// to the qualified one, and the text of its own directives. The order of selectors and the limits follow Nextflow's
// source.
import groovy.json.JsonOutput
import groovy.json.JsonSlurper
import org.codehaus.groovy.control.CompilerConfiguration

/** Bytes, or milliseconds. */
class Amount implements Comparable<Amount> {
    static final UNITS = [
        B: 1, KB: 1L << 10, MB: 1L << 20, GB: 1L << 30, TB: 1L << 40,
        ms: 1, s: 1000, sec: 1000, m: 60_000, min: 60_000, h: 3_600_000, hour: 3_600_000, hours: 3_600_000,
        d: 86_400_000, day: 86_400_000, days: 86_400_000,
    ]
    long count

    static Amount of(value) {
        if (value instanceof Amount || value == null) return value
        def parts = (value.toString() =~ /([\d.]+)\s*([a-zA-Z]+)/).collect { it[1].toDouble() * UNITS[it[2]] }
        new Amount(count: Math.round(parts.sum()))
    }

    Amount multiply(Number factor) { new Amount(count: (long) (count * factor)) }
    Amount div(Number divisor) { new Amount(count: Math.round((double) (count / divisor))) }
    Amount plus(Amount other) { new Amount(count: count + other.count) }
    int compareTo(Amount other) { count <=> other.count }
    long toMega() { count >> 20 }
    long toGiga() { count >> 30 }
    long getMega() { toMega() }
    long getGiga() { toGiga() }
}

class Task {
    Map directives
    int attempt
    String process

    def propertyMissing(String name) {
        def value = directives[name]
        value instanceof Closure ? value() : value
    }

    def limited(String name, Closure convert) {
        def (value, limit) = [propertyMissing(name), propertyMissing('resourceLimits')?.get(name)]
        value ? [convert(value), limit ? convert(limit) : null].findAll { it != null }.min() : null
    }

    def getCpus() { limited('cpus') { it as int } ?: 1 }
    def getMemory() { limited('memory', Amount.&of) }
    def getTime() { limited('time', Amount.&of) }

    def getAccelerator() {
        def value = propertyMissing('accelerator')
        value instanceof Map ? [request: value.limit] + value : value == null ? null : [request: value, limit: value]
    }
}

class Run {
    static GroovyShell shell
    static Map<String, Class> compiled = [:]
    Map given, root = [params: [:], process: [:]], scope = root, own, profiles
    List<Script> scripts = []
    File folder
    Task task

    void evaluate(String text) {
        def selector = /with(Name|Label)\s*:\s*(?:(\w+)|('[^']*'|"[^"]*"))\s*\{/
        text = text.replaceAll(selector) { all, kind, word, quoted -> "selector('$kind', ${quoted ?: "'$word'"}) {" }
        text = text.replaceAll(/([\w.]+) as nextflow\.util\.\w+/, 'Amount.of($1)')
        def script = compiled.computeIfAbsent(text) { shell.parse(it).getClass() }.getConstructor().newInstance()
        scripts << script
        script.run()
    }

    void read(File file) {
        def outer = folder
        folder = file.parentFile
        evaluate(file.getText('UTF-8'))
        folder = outer
    }

    void within(Map inner, Closure body) {
        def outer = scope
        scope = inner
        body()
        root.params.putAll(given.params)
        scope = outer
    }

    Map directives(Map call) {
        own = [:]
        if (call.directives) evaluate(call.directives)
        def found = root.process + own
        own = null
        for (round in [['Label', call.labels ?: ['']]] + call.names.unique(false).collect { ['Name', [it]] }) {
            root.process.each { key, settings ->
                def pattern = key - "with${round[0]}:"
                if (pattern != key && round[1].any { it ==~ (pattern - ~/^!/) } != pattern.startsWith('!')) found += settings
            }
        }
        found
    }
}

abstract class Config extends Script {
    static Run state

    def getProperty(String name) {
        switch (name) {
            case 'params': return state.root.params
            case 'task': return state.task
            case 'projectDir': return new File(state.given.configs[0]).parent
            case 'workflow': return [profile: state.given.profiles.join(','), containerEngine: 'apptainer', output: [:]]
            case ['reads', 'fasta']: return new Expando(size: { 30L << 30 })
            default: return state.scope.computeIfAbsent(name) { [:].withDefault { [:] } }
        }
    }

    void setProperty(String name, value) {
        state.scope[name] = value
        state.root.params.putAll(state.given.params)
    }

    def env(String name) { System.getenv(name) }
    def selector(String kind, pattern, Closure body) { methodMissing("with$kind:$pattern", [body] as Object[]) }

    def includeConfig(path) {
        if (!path.startsWith('http')) state.read(state.folder.toPath().resolve(path.toString()).toFile())
    }

    def profiles(Closure body) {
        def bodies = state.profiles = [:]
        body()
        state.profiles = null
        for (name in state.given.profiles ?: ['standard']) bodies[name]?.call()
    }

    def methodMissing(String name, arguments) {
        def home = state.scripts.find { it.getClass().declaredMethods*.name.contains(name) }
        if (home != null) return home.invokeMethod(name, arguments)
        if (state.profiles != null) {
            state.profiles[name] = arguments[0]
        } else if (state.own != null) {
            state.own[name] = arguments.size() == 2 ? [limit: arguments[1]] + arguments[0] : arguments[0]
        } else if (arguments && arguments[0] instanceof Closure) {
            state.within(state.scope.computeIfAbsent(name) { [:] }, arguments[0])
        }
    }
}

Number.metaClass.propertyMissing = { String unit -> new Amount(count: Math.round(delegate * Amount.UNITS[unit] as double)) }
Run.shell = new GroovyShell(Config.classLoader, new CompilerConfiguration(scriptBaseClass: Config.name))

def results = new JsonSlurper().parse(System.in).collect { given ->
    def run = Config.state = new Run(given: given)
    run.root.params.putAll(given.params)
    given.configs.each { run.read(new File(it)) }
    given.calls.collect { call ->
        def directives = run.directives(call)
        (1..3).collect { attempt ->
            def task = run.task = new Task(directives: directives, attempt: attempt, process: call.names.last())
            task.directives.exitStatus = attempt > 1 ? 137 : null
            def texts = ['executor', 'queue', 'clusterOptions', 'containerOptions', 'errorStrategy'].collectEntries {
                [it, [task[it]].flatten().findAll().join(' ')]
            }
            texts + [
                cpus: task.cpus,
                memory: task.memory ? task.memory.count / (1L << 30) : null,
                time: task.time ? task.time.count / 1000 : null,
                accelerator: task.accelerator?.request ?: 0,
                maxRetries: task.maxRetries ?: 1,
            ]
        }
    }
}
println JsonOutput.toJson(results)

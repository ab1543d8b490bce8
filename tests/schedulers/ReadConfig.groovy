// groovy ReadConfig.groovy FILE...: evaluates each Nextflow config as plain Groovy, and prints what it sets as JSON.

/** Groovy reads `withName: 'X' { }` as a label, and then a call of X. */
abstract class Config extends Script {
    def process(Closure body) { body() }

    def methodMissing(String selector, arguments) {
        binding.setVariable('withName', selector)
        arguments[0].call()
    }
}

def compiler = new org.codehaus.groovy.control.CompilerConfiguration(scriptBaseClass: Config.name)
def shell = new GroovyShell(Config.classLoader, compiler)
def settings = args.collect { path ->
    def script = shell.parse(new File(path).getText('UTF-8'))
    script.binding = new Binding()
    script.run()
    script.binding.variables
}
println groovy.json.JsonOutput.toJson(settings)

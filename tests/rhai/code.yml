# Rhai code, and what it gives for the job below: `is` a value, or `raises` a class `at` some of its text.
# A case is `code` (a block that ends in an expression) or a `template`.
job:
  tool: toolshed.example.org/repos/lab/align/align/1.2+galaxy3
  user: {email: ann@example.org, roles: [lab, training-rna]}
  params: {mode: {kind: deep, depth: 3}, reads: [{$input: left}, {$input: right}], note: null}
  inputs:
    - {name: left, size: 1073741824, extension: fastq, id: 7, metadata: {sequences: 12}}
    - {name: right, size: 3221225472, extension: fastq.gz, id: 8}
  now: 2026-01-15T12:00:00Z
  answers: {app.queue_length: 9, remote.lookup: {free: [1, 2]}, quota: null, trainings: {$set: [rna]}}

cases:
  # The language
  - {code: 7 / 2, is: 3}
  - {code: 7 / 2.0 + 1, is: 4.5}
  - {code: "[2 ** 10, 2.0 ** 3, 4 ** 0.5, -1, - 2.5e-1, 1e+2, 0xff, -(3)]", is: [1024, 8.0, 2.0, -1, -0.25, 100.0, 255, -3]}
  - {code: "let x = 2.0; x **= 3; x", is: 8.0}
  - {code: "[min(4, 2.5), max(1, 2), max([1, 5.5, 3]), sum([1, 2]), abs(-2)]", is: [2.5, 2, 5.5, 3, 2]}
  - {code: "[floor(2.7), ceiling(2.1), round(2.5), (2.9).to_int(), 3.to_float(), ceiling(4)]", is: [2.0, 3.0, 3.0, 2, 3.0, 4]}
  - {code: '[parse_int("42"), parse_float("1.5"), sqrt(16), log(1000.0), parse_json("{\"a\": [1]}").a[0]]', is: [42, 1.5, 4.0, 3.0, 1]}
  - {code: 'if 1 < 2 { "yes" } else { "no" }', is: "yes"}
  - {code: 'let x = 5; if x < 2 { 1 } else if x < 9 { let y = x * 2; y + 1 } else { 3 }', is: 11}
  - {code: "let n = if true { 1 } else { }; let m = { let k = 2; k * n }; m", is: 2}
  - {code: 'switch (1 + 3) { 1 | 2 => "few", 3..9 if true => "some", _ => "many" }', is: some}
  - {code: 'let s = switch "b" { "a" => 1, _ => 2 }; s', is: 2}
  - {code: "let t = 0; for (x, i) in [5, 6] { t += x * i; } for n in 0..=3 { t += n } t", is: 12}
  - {code: "let n = 0; while n < 5 { n += 1; if n == 3 { break; } } do { n += 10 } until true; loop { break n; }", is: 13}
  - {code: "fn fact(n) { if n < 2 { 1 } else { n * fact(n - 1) } } fact(10)", is: 3628800}
  - {code: "fn twice(x) { x * 2 } [1, 2].map(twice)", is: [2, 4]}
  - {code: "fn twice(x) { x * 2 } fn all(xs) { xs.map(|x| twice(x)) } all([1, 2])", is: [2, 4]}
  - {code: "[1, 2].map(|x| [x, 10].map(|y| y + x))", is: [[2, 11], [4, 12]]}
  - {code: "[1, 2, 3].filter(|x| x > 1).map(|x| x + 1).map(|x| x + 1)", is: [4, 5]}
  - {code: "fn f(a) { a } fn f(a, b) { a + b } f(1) + f(2, 3)", is: 6}
  - {code: "fn double() { this *= 2; } let x = 4; x.double(); x", is: 8}
  - {code: "let t = 0; let add = |x| t += x; add.call(2); add.call(3); t", is: 5}
  - {code: "let a = [1, 2]; a.for_each(|| this += 1); push(a, 9); a", is: [2, 3, 9]}
  - {code: "if true { return 1; } 2", is: 1}
  - {code: "let a = [[1, 2], [3, 4]]; a[1][0] = 9; [a[1][0], a[a[0][0]][1], (a)[0].len, a[-1].len()]", is: [9, 4, 2, 2]}
  - {code: "let m = #{a: #{b: [#{c: 1}]}}; m.a.b[0].c += 1; [m.a.b[0].c, m.x?.y.z, m?[\"q\"] ?? 7, m.x?.len().y]", is: [2, null, 7, null]}
  - {code: '[2 in [1, 2], 3 !in [1, 2], "a" in #{a: 1}, "ee" in "deep", !(1 == 1.0), 5 in 0..9]', is: [true, true, true, true, false, true]}
  - {code: '"abcdef"[1..3] + "abcdef"[4..]', is: bcef}
  - {code: 'let n = 2; `a${n + 1}b${`${n}`}{c}``${[1].len()}`', is: "a3b2{c}`1"}
  - {code: "/* ( /* [ */ */ let é = 1; 2", raises: SyntaxError}
  - {code: "let s = \"é)\\\"\" + ')' + #\"a\"b\"#; // )\n/* ( /* [ */ */ s.len() + 1", is: 8}
  - {code: 'let s = " a-b "; s.trim(); s.replace("-", "+"); s.pad(5, "."); [s, s.split("+"), s.to_upper()]', is: [a+b.., [a, b..], A+B..]}
  - {code: "let a = [3, 1.5, 2]; a.sort(); [a, a.order_desc(), a.order(|x, y| y - x), ['b', 'a'].order()[0] == 'a']", is: [[1.5, 2, 3], [3, 2, 1.5], [3, 2, 1.5], true]}
  - {code: "let a = []; for i in 0..60 { a.push(i) } a.sort(|x, y| (x * 7 + y) % 3 - 1); a.len()", is: 60}
  - {code: "[1, 2, 3, 4].filter(|x| x % 2 == 0).map(|x| x * x).reduce(|sum, x| sum + x, 0)", is: 20}
  - {code: "let a = []; for i in 0..1000 { a.push(i) } a.len()", is: 1000}
  - {code: "let f = |a, b| {}; print(1); debug(tool); f.call(1, 2)", is: null}

  # The job
  - {code: input_size, is: 4.0}
  - {code: "[tool.version, user.email, job.input_datasets.len(), job.input_datasets[1].dataset.extension]", is: [1.2+galaxy3, ann@example.org, 2, fastq.gz]}
  - {code: 'let p = job.get_param_values(app); [p.mode.kind, p["mode"]["depth"], p.note, p.absent?.x, p.reads[0].metadata.sequences]', is: [deep, 3, null, null, 12]}
  - {code: 'user != () && user.all_roles().some(|role| role.name.starts_with("training"))', is: true}
  - {code: "job.input_datasets.filter(|input| input.dataset.get_size() > job.input_datasets[0].dataset.get_size()).len", is: 1}
  - {code: "helpers.get_input_datasets(job).map(|d| helpers.get_dataset_size(d))", is: [1073741824.0, 3221225472.0]}
  - {code: 'helpers.job_args_match(job, app, #{mode: #{kind: "deep"}})', is: true}
  - {code: 'helpers.get_input_size(job, #{compression_factor: 2.0})', is: 7.0}
  - {code: 'helpers.get_input_size(job, named(#{estimate_uncompressed_size: false}))', is: 4.0}
  - {code: 'helpers.get_dataset_attributes(job.input_datasets).keys()', is: ["7", "8"]}
  - {code: '[helpers.tool_version_gte(tool, "1.2"), helpers.parse_version("1.10") > helpers.parse_version("1.9")]', is: [true, true]}
  - {code: "fn large() { input_size > 2 } large()", is: true}
  - {code: 'log.info("x"); `${helpers.parse_version("1.0")}` + "/" + helpers.parse_version("2")', is: 1.0/2}

  # The pure modules
  - {code: '[math.ceil(2.1), re.match(".*/(\\d+)", tool.id).group(1), json.dumps(#{b: [1], a: ()}), os.path.basename("/a/b")]', is: [3, "1", '{"a": null, "b": [1]}', b]}
  - {code: '(datetime.datetime.now() + datetime.timedelta(named(#{days: 1}))).strftime("%F %a")', is: 2026-01-16 Fri}
  - {code: '[random.random(), random.choice(["a", "b"]), TagType.REQUIRE > TagType.PREFER, TagType.REJECT == -1]', is: [0.5, a, true, true]}
  - {code: 'let q = collections.deque([1, 2]); let t = 0; for x in q { t += x } q[0] = 5; [t, 2 in q, q.len, q.to_array()]', is: [3, true, 2, [5, 2]]}

  # The host and answers
  - {code: app.queue_length + 1, is: 10}
  - {code: "remote.lookup(undefined).free[1]", is: 2}
  - {code: 'let quota = app.fetch(); let trainings = if app.x { 1 } else { 2 }; [quota, "rna" in trainings]', is: [null, true]}
  - {code: 'import_module("requests").get("x")', raises: HostUnavailable}
  - {code: 'let seen = ""; try { app.model } catch (e) { seen = e.error } seen', is: HostUnavailable}

  # Errors
  - {code: "1 + corse", raises: NameError, at: corse}
  - {code: "if false { corse } else { 1 }", is: 1}
  - {code: "None", raises: NameError, at: None}
  - {code: "type", raises: NameError, at: type}
  - {code: "1 + helpers.get_input_dataset(job)", raises: TypeError, at: helpers.get_input_dataset}
  - {code: 'let m = 0; try { [1].map(|x| re.compile("(")) } catch (e) { m = e.error } m', is: error}
  - {code: 'try { parse_int("x") } catch { throw }', raises: ValueError}
  - {code: "nothing(1)", raises: NameError, at: nothing}
  - {code: '"a".nothing()', raises: AttributeError, at: '"a".nothing'}
  - {code: "let x = 0;\n2 + 10 / x", raises: ZeroDivisionError, at: 10 / x}
  - {code: "[1].map(|x| x % 0)", raises: ZeroDivisionError, at: x % 0}
  - {code: "9223372036854775807 + 1", raises: OverflowError}
  - {code: "1 + tool.verison", raises: AttributeError, at: tool.verison}
  - {code: "let m = #{}; m.a.b", raises: AttributeError, at: m.a.b}
  - {code: "[1][3]", raises: IndexError}
  - {code: 'parse_int("x")', raises: ValueError}
  - {code: '[1] * "a"', raises: TypeError, at: '[1] * "a"'}
  - {code: "if user { 1 }", raises: TypeError, at: user}
  - {code: "|x| x", raises: TypeError}
  - {code: "[2, 1].order(|a, b| a / 0)", raises: ZeroDivisionError}
  - {code: 'throw "no"', raises: Exception, at: throw "no"}
  - {code: 'throw ValueError("no")', raises: ValueError}
  - {code: 'try { parse_int("x") } catch (e) { throw e }', raises: ValueError}
  - {code: 'let m = ""; try { 1 / 0 } catch { m = "a" } try { refuse("b") } catch (e) { m += e.message } m', is: ab}
  - {code: 'refuse("no")', raises: JobMappingException}
  - {code: "wait()", raises: JobNotReadyException}
  - {code: 'try_next("full")', raises: TryNextDestinationOrFail}
  - {code: "try_next_or_wait()", raises: TryNextDestinationOrWait}
  - {code: "try { math.erf(1) } catch { } 1", raises: Unsupported}
  - {code: "a and b", raises: SyntaxError, at: and}
  - {code: "let x = 1;", raises: SyntaxError}
  - {code: 'eval("1")', raises: SyntaxError}

  # Templates
  - {template: "{1 + 1} {{x}} {input_size:.1f} {7:>{1 + 2}} $HOME \\n", is: "2 {x} 4.0   7 $HOME \\n"}
  - {template: '{if true { "a:}" } else { "b" }}{#{k: 1}.k}{`${2}`}', is: "a:}12"}
  - {template: "é {1} {tool.idd}", raises: AttributeError, at: tool.idd}
  - {template: '{"a":d}', raises: ValueError, at: '{"a":d}'}
  - {template: "a {1", raises: SyntaxError, at: "{"}
  - {template: "a }", raises: SyntaxError, at: "}"}
  - {template: "{}", raises: SyntaxError}

  # Limits
  - {code: "loop { try { loop { } } catch { } }", raises: LimitExceeded}
  - {code: "fn f() { f() } f()", raises: LimitExceeded}
  - {code: "fn f() { [[[[[[f()]]]]]] } try { [1].map(|x| f()) } catch { } 1", raises: LimitExceeded}
  - {code: "fn f() { f() } try { [1].map(|x| f()) } catch (e) { } 1", raises: LimitExceeded}
  - {code: 'let s = "ab"; loop { s += s }', raises: LimitExceeded}
  - {code: 'try { [1].map(|x| { let s = "ab"; loop { s = s + s } }) } catch { } 1', raises: LimitExceeded}
  - {code: "let a = [1]; loop { a = [a, a] }", raises: LimitExceeded}
  - {code: "let a = []; loop { a = [a] }", raises: LimitExceeded}
  - {code: "[0].for_each(|| loop { this = #{a: this} })", raises: LimitExceeded}
  - {code: "let f = || 1; loop { let g = f; f = || g; }", raises: LimitExceeded}
  - {code: "let f = |x| 1; loop { f = f.curry(f) }", raises: LimitExceeded}
  - {code: "let f = 1; f = || f; switch f { 1 => 1, _ => 2 }", raises: LimitExceeded}
  - {code: "let a = []; a.pad(9000000000, 0); 1", raises: LimitExceeded}
  - {code: 'let s = ""; s.pad(100000, "a"); s.replace("a", s); 1', raises: LimitExceeded}
  - {code: 'let s = ""; s.pad(9, ""); s', is: ""}
  - {code: "let a = []; a.pad(50000, 0); a.map(|x| a)", raises: RuntimeError}
  - {code: "let a = []; a.pad(50000, 0); let b = a; a.map(|x| b)", raises: LimitExceeded}
  - {code: "itertools.count()", raises: LimitExceeded}
  - {code: "((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((1))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))", raises: LimitExceeded}
  - {code: "[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]].len()", is: 1}
  - {template: "{1:9000000000}", raises: LimitExceeded}

//! Rule files that are Ansible templates.

use allot_core::data::Data;
use allot_core::source::{Diagnostic, SourceFile, prepare, read_variables};

const VARS: &str = r#"{
    "root": "/data", "tmp": "{{ root }}/tmp", "count": 4, "twice": "{{ count * 2 }}", "nothing": null, "itself": "{{ itself }}x",
    "broken": "{{ disks.gone }}/x",
    "disks": {"5": {"path": "/d5"}, "db": {"path": "/db"}}, "names": ["b", "a"]
}"#;

fn render(template: &str) -> (SourceFile, Vec<Diagnostic>) {
    prepare("rules.yml.j2", template, &serde_json::from_str::<Data>(VARS).unwrap())
}

#[test]
fn templates_render_as_in_ansible() {
    let cases = [
        ("{{ tmp }} {{ twice + 1 }} {{ nothing }}|{{ true }} {{ names }}\n", "/data/tmp 9 |True ['b', 'a']\n"),
        ("{% for disk in disks.values() %}\n- {{ disk.path }}\n{% endfor %}\n", "- /d5\n- /db\n"),
        ("{{ disks.5.path }} {{ disks.get('x', 'y') }} {{ root.upper().lstrip('/') }}", "/d5 y DATA"),
        ("#jinja2: lstrip_blocks: True\n  {% if count %}\na\n  {% endif %}\n", "a\n"),
        ("#jinja2:variable_start_string:'[%', variable_end_string:'%]'\n{{x}} [% count * 2 %]", "{{x}} 8"),
        ("{% raw %}{{ a | b }}{% endraw %}{# it's {{ a }} #} {%- set a, b = 1, 2 -%} {{ a ~ b }}", "{{ a | b }}12"),
        (
            "{{ 12 / 2 * 3 }} {{ 2 * 3 ** 2 }} {{ 1 + 2 * -count }} {{ '-' * 2 * 2 }} {{ 1e+1 * 1.5 }}",
            "18.0 18 -7 ---- 15.0",
        ),
        ("{{ absent | default(3) }} {{ absent.a is defined }} {{ disks.x.y | d('z') }}", "3 False z"),
        ("{{ 'a' if nothing }}{{ 'yes' | bool | ternary(1, 2) }}", "1"),
        (
            r"{{ 'a.b' | regex_replace('(\\w)\\.', '\\1_') }} {{ 'ab' is match('b') }} {{ 'ab' is search('b') }}",
            "a_b False True",
        ),
        ("{{ {'a': {'b': 1}} | combine({'a': {'c': 2}}, recursive=True) | to_json }}", r#"{"a": {"b": 1, "c": 2}}"#),
        ("{{ disks | dict2items | map(attribute='key') | join(',') }} {{ names | difference(['a']) }}", "5,db ['b']"),
        ("{{ {'b': [1], 'a': 2} | to_nice_yaml(indent=2) | indent(2) }}", "a: 2\n  b:\n  - 1"),
        ("{{ [{'if': 'a: b'}, 'no'] | to_nice_yaml }}", "-   if: 'a: b'\n- 'no'\n"),
        ("{{ '%s-%d' % ('a', count) }} {{ 7 % 4 }} {{ 'x' | int }} {{ '2.5' | int }}", "a-4 3 0 2"),
        (
            "{% set l = [] %}{% for n in names %}{{ l.append(n) }}{% endfor %}{{ l.append(l) }}{{ l }}",
            "['b', 'a', ['b', 'a']]",
        ),
        ("{% set d = {'a': 1} %}{% set _ = d.update({5: 2}) %}{{ d }} {{ d.get(5) }}", "{'a': 1, 5: 2} 2"),
        (
            "{{ range(2) | list }} {{ range(5, 0, -2) | list }} {{ range(3, 1) | list }} {{ range(1, 3, -1) | list }}",
            "[0, 1] [5, 3, 1] [] []",
        ),
        ("{{ range(2 ** 40, 2 ** 41, 2 ** 39) | list }}", "[1099511627776, 1649267441664]"),
        ("{{ tmp | dirname }} {{ 'a b' | quote }} {{ '%s-%02d' | format('x', 3) }}", "/data 'a b' x-03"),
    ];
    for (template, expected) in cases {
        let (file, diagnostics) = render(template);
        assert_eq!((file.text().trim_end(), diagnostics), (expected.trim_end(), vec![]), "{template}");
    }
}

fn render_with(variables: &str, template: &str) -> (String, Vec<String>) {
    let (variables, mut said) = read_variables(&[SourceFile::new("vars.yml", variables)]).unwrap();
    let (file, warnings) = prepare("rules.yml.j2", template, &variables);
    said.extend(warnings);
    (file.text().into(), said.iter().map(ToString::to_string).collect())
}

#[test]
fn variables_are_read_as_ansible_reads_them() {
    let variables = "a: [no, 'no', y, 0755, 1:30, 1e3, 1.0e+3]\nb: !unsafe '{{ x }}'\nc: {5: x, '6': y}";
    let expected = "[False, 'no', 'y', 493, 90, '1e3', 1000.0] {{ x }} {5: 'x', '6': 'y'}";
    assert_eq!(render_with(variables, "{{ a }} {{ b }} {{ c }}"), (expected.into(), vec![]));

    let (text, said) = render_with("a: 1\na: 2", "{{ a }}");
    assert!(text == "2" && said[0].starts_with("vars.yml:2:1: `a` is already defined"), "{said:?}");
}

#[test]
fn an_encrypted_variable_is_named_where_it_is_used() {
    let variables = "key: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\ndb:\n  host: here\n  password: !vault x\n";
    assert_eq!(render_with(variables, "{{ db.host }}"), ("here".into(), vec![]));
    for (template, expected, name) in [
        ("{{ key | default('none') }}", "unset_key", "`key`"),
        ("{{ db.password == 'a' }}", "False", "`db.password`"),
        ("{{ db.values() | join(' ') }}", "here unset_db_password", "`db.password`"),
    ] {
        let (text, said) = render_with(variables, template);
        assert!(text == expected && said.len() == 1 && said[0].contains(name), "{text} {said:?}");
    }
    let whole = read_variables(&[SourceFile::new("vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n6161\n")]);
    assert_eq!(whole.unwrap_err().message, "this file is encrypted");
}

#[test]
fn an_unknown_variable_gets_a_stand_in_and_one_warning() {
    let (file, warnings) =
        render("a: {{ site.path }}\nb: {{ site.cores * 2 }}\n{% for x in roots.values() %}x{% endfor %}");
    assert_eq!(file.text(), "a: unset_site_path\nb: 2\n");
    let found: Vec<_> = warnings.iter().map(ToString::to_string).collect();
    assert_eq!(found.len(), 2);
    assert!(found[0].starts_with("rules.yml.j2:1:7: the template variable `site` has no value"), "{found:?}");
    assert!(found[1].ends_with("(did you mean `root`?)"), "{found:?}");
}

#[test]
fn a_stand_in_takes_the_form_that_its_use_needs() {
    let cases = [
        ("{{ u.dir + '/tmp' }} {{ u.n | int }}", "unset_u_dir/tmp 1"),
        ("{{ u.a * u.b }} {{ u | length }} {{ u | join(',') }}|{{ u.c | upper }}", "1 0 |UNSET_U_C"),
        ("{{ u + [1] }}", "[1]"),
        ("{{ u == 'x' }}", "False"),
        ("{% for key, value in u | dictsort %}x{% endfor %}{{ u | to_json }}", "\"unset_u\""),
    ];
    for (template, expected) in cases {
        let (file, warnings) = render(template);
        assert_eq!((file.text(), warnings.len()), (expected, 1), "{template}: {warnings:?}");
    }
}

#[test]
fn places_are_the_templates_own() {
    let (file, _) =
        render("#jinja2: trim_blocks: True\n{% for name in names %}\n{{ name }}:\n  gpu: 1\n{% endfor %}\nend: 1\n");
    let place = |at: Option<usize>| file.place(at.unwrap()..at.unwrap() + 3);
    let (inside, after) = (place(file.text().rfind("gpu")), place(file.text().find("end")));
    assert_eq!((inside.line, inside.column, after.line), (4, 3, 6));
}

#[test]
fn faults_name_their_line() {
    for (template, message) in [
        ("a: 1\nb: {{ count | nonsense }}", "nonsense"),
        ("a: 1\nb: {{ disks.typo.path }}", "`disks.typo` is undefined"),
        ("a: 1\nb: {{ disks['typo'] | int }}", "typo"),
        ("a: 1\nb: {{ names | flatten(level=1) }}", "`flatten`: got an unexpected keyword argument 'level'"),
        ("a: 1\nb: {{ broken }}", "`disks.gone` is undefined (in the value of `broken`)"),
        ("a: 1\nb: {{ count + }}", "unexpected"),
        ("a: 1\nb: {{ itself }}", "defined by itself"),
        ("a: 1\n{% include 'other.yml' %}", "include"),
    ] {
        let (_, errors) = render(template);
        assert!(errors[0].message.contains(message) && errors[0].place.line == 2, "{errors:?}");
    }
}

#[test]
fn runaway_templates_meet_a_limit() {
    let repeat = |body: &str| {
        format!("{{% set n = namespace(a='x') %}}{{% for i in range(99999) %}}{body}{{% endfor %}}{{{{ n.a }}}}")
    };
    for template in [
        repeat("{% for j in range(99999) %}{% endfor %}"),
        repeat("{% set n.a = n.a ~ n.a %}"),
        repeat("{% set n.a = [n.a] %}"),
        repeat("{% set n.a = [n.a, n.a] %}"),
        repeat(&"x".repeat(100_000)),
        "{{ ['a' * 99999999, 'a' * 99999999] }}".into(),
        "{{ ([1] * 99999999) | list }}".into(),
        "{{ ('a' * 99999) | replace('a', 'b' * 99999) }}".into(),
        "{{ 'a\nb' | indent(9999999999) }}".into(),
        "{{ '%9999999999s' | format(1) }}".into(),
        format!("{{{{ 1{} }}}}", "+1".repeat(100_000)),
    ] {
        assert_eq!(render(&template).1[0].code, "limit", "{template:.200}");
    }
    assert!(render("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}").1[0].message.contains("recursion"));
}

//! Each limit ends the render with an error that says which it was.

use super::Bench;

fn bench(variables: &str) -> Bench {
    Bench::with_settings(variables, &[("UNDERSTUDY_TEMPLATE_STEPS", "200000")])
}

#[track_caller]
fn refuses(bench: &Bench, template: &str, cause: &str) {
    let shown: String = bench.show(template).chars().take(300).collect();
    assert!(shown.contains(cause), "{template:.80}: {shown}");
}

/// A template that sets `ns.a` to `step`, again and again.
fn repeating(step: &str, times: usize) -> String {
    let start = "{% set ns = namespace(a=[1]) %}";
    format!("{start}{{% for _ in range({times}) %}}{{% set ns.a = {step} %}}{{% endfor %}}")
}

#[test]
fn cycles() {
    let bench = bench("{a: '{{ [b, c] }}', b: '{{ a }}', c: '{{ a }}', nest: ['{{ nest }}']}");
    for template in [
        "{{ a }}",
        "{{ vars.a }}",
        "{{ nest }}",
        "{% set l = [] | list %}{{ l.append(l) }}{{ l }}",
        "{% macro m() %}{{ [m(), m()] }}{% endmacro %}{{ m() }}",
        "{% for x in [1] recursive %}{{ loop([x]) }}{% endfor %}",
        "{% block a %}{{ self.a() }}{% endblock %}",
    ] {
        refuses(&bench, template, "Recursive loop detected");
    }
    for statement in ["include 'main.j2'", "extends 'main.j2'", "import 'main.j2' as me"] {
        let error = bench.render_file(&format!("{{% {statement} %}}")).unwrap_err();
        assert!(error.message.contains("Recursive loop detected"), "{statement}: {error}");
    }
}

#[test]
fn a_chain_of_variables() {
    let chain = |length: usize| {
        let links = (0..length).map(|index| format!("v{index}: '{{{{ v{} }}}}'\n", index + 1));
        bench(&format!("{}v{length}: end", links.collect::<String>()))
    };
    assert_eq!(chain(190).show("{{ v0 }}"), "'end'");
    refuses(&chain(5000), "{{ v0 }}", "maximum recursion depth exceeded");
}

#[test]
fn sizes_are_refused_before_anything_is_built() {
    let bench = Bench::new("");
    for expression in [
        "'a' * 10 ** 12",
        "'a' | center(10 ** 12)",
        "'a' | indent(10 ** 12)",
        "'a'.zfill(10 ** 12)",
        "'\t'.expandtabs(10 ** 12)",
        "'%999999999999d' % 1",
        "'{:999999999999}'.format(1)",
        "('a' * 20000) | replace('a', 'b' * 20000)",
        "range(20000) | join('b' * 20000)",
        "1 | tojson(10 ** 12)",
    ] {
        refuses(&bench, &format!("{{{{ {expression} }}}}"), "longer than 128 MiB");
    }
    for expression in
        ["range(10 ** 12)", "[1] * 10 ** 12", "[1] | batch(10 ** 12, 0)", "[] | slice(10 ** 12)"]
    {
        refuses(&bench, &format!("{{{{ {expression} }}}}"), "more than 4000000 items");
    }
    refuses(&bench, "{{ 9 ** (9 ** 9) }}", "1,048,576 bits");
}

#[test]
fn a_shared_part_counts_as_often_as_it_occurs() {
    let bench = Bench::new("");
    for filter in ["list", "b64encode", "path_join", "to_json", "regex_search('b')"] {
        let template = format!("{{{{ (['a' * 10 ** 6] * 300) | {filter} }}}}");
        refuses(&bench, &template, "more than 256 MiB of text");
    }
    refuses(&bench, "{{ [{'a' * 10 ** 6: 1}] * 300 }}", "more than 256 MiB of text");
    refuses(&bench, "{{ [range(10 ** 5)] * 100 }}", "more than 8000000 items");
    assert_eq!(bench.show("{{ (['a' * 10 ** 6] * 300) | length }}"), "300");
}

#[test]
fn filters_have_limits_of_their_own() {
    let bench = Bench::new("");
    for (expression, cause) in [
        ("('a' * 5 * 10 ** 6) | wordwrap", "more than 4000000 items"),
        ("('a' * 5 * 10 ** 6) | list", "more than 4000000 items"),
        (
            "('a' * 3 * 10 ** 6) | regex_findall('(' * 50 ~ '(?=a)a+' ~ ')' * 50)",
            "longer than 128 MiB",
        ),
        (
            "{'a': [''] * 200} | json_query('join(`' ~ 'a' * 10 ** 6 ~ '`, a)')",
            "longer than 128 MiB",
        ),
        ("'a' | password_hash('bcrypt', rounds=21)", "between 4 and 20"),
        ("('a' * 4097) | password_hash", "at most 4096 bytes"),
    ] {
        refuses(&bench, &format!("{{{{ {expression} }}}}"), cause);
    }
}

#[test]
fn work() {
    let bench = bench("");
    let nested = "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}";
    let growing = "{% set l = [1] %}{% for x in l %}{{ l.append(x) }}{% endfor %}";
    let doubling = repeating("[ns.a, ns.a]", 100) + "{{ ns.a }}";
    for template in [nested, growing, &doubling] {
        refuses(&bench, template, "too much work");
    }
    assert_eq!(bench.show("{{ 1 + 1 }}"), "2", "the next render has a budget of its own");
}

#[test]
fn a_limit_is_not_an_undefined_value() {
    let bench = bench("big: '{% for a in range(999) %}{{ range(999) | sum }}{% endfor %}'");
    refuses(&bench, "{{ big | default(1) }}", "too much work");
}

#[test]
fn memory() {
    let bench = Bench::new("");
    refuses(&bench, &repeating("ns.a + ['a' * 10 ** 8]", 100), "more than 512 MiB");
    assert_eq!(bench.show(&(repeating("'a' * 10 ** 7", 100) + "freed")), "'freed'");
}

#[test]
fn deep_values() {
    let bench = Bench::new("");
    for step in ["(ns.a,)", "[ns.a + []]"] {
        refuses(&bench, &repeating(step, 5000), "levels deep");
    }
    refuses(&bench, &(repeating("[ns.a]", 5000) + "{{ ns.a }}"), "levels deep");
    assert!(
        bench
            .render(&(repeating("[ns.a]", 240) + "{{ ns.a | string }} {{ ns.a == ns.a }}"))
            .is_ok()
    );
    for step in ["[ns.a]", "namespace(a=ns.a)", "cycler(ns.a)", "[ns.a].append"] {
        assert_eq!(bench.show(&(repeating(step, 20_000) + "dropped")), "'dropped'");
    }
}

#[test]
fn deep_syntax() {
    let bench = Bench::new("");
    for (before, after) in [("(", ")"), ("[", "]"), ("not ", ""), ("-", ""), ("", "|d"), ("", ".a")]
    {
        for times in [1500, 10_000] {
            let template = format!("{{{{ {}x{} }}}}", before.repeat(times), after.repeat(times));
            refuses(&bench, &template, "Syntax error");
        }
    }
    refuses(&bench, &"{% if 1 %}".repeat(5000), "Syntax error");
    let branches =
        |count| format!("{{% if 0 %}}{}{{% else %}}end{{% endif %}}", "{% elif 0 %}".repeat(count));
    assert_eq!(bench.show(&branches(3000)), "'end'");
    refuses(&bench, &branches(5000), "Syntax error");
    assert_eq!(bench.show(&format!("{{{{ 0{} }}}}", " + 1".repeat(900))), "900");
}

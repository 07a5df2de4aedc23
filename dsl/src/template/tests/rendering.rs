//! Laziness, views, errors, and the names in a template.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;

use super::{Bench, written};
use crate::map;
use crate::template::{ErrorKind, Names, Syntax};
use crate::value::{Text, Value, View};

#[test]
fn only_the_parts_that_are_read_are_rendered() {
    let bench = Bench::new("{d: {a: 1, costly: '{{ lookup(\"x\", 2) }}'}, alias: '{{ d }}'}");
    for template in [
        "{{ d.a }}",
        "{{ alias.a }}",
        "{{ vars.d.a }}",
        "{{ (d | default({})).a }}",
        "{{ [d] | map(attribute='a') | first }}",
        "{% set e = d %}{{ e.get('a') if e is mapping and 'costly' in e and e | length }}",
    ] {
        assert_eq!((bench.show(template).as_str(), bench.lookups()), ("1", 0), "{template}");
    }
    assert_eq!((bench.show("{{ d.costly + d.costly }}").as_str(), bench.lookups()), ("4", 1));
}

#[test]
fn a_variable_that_many_others_read_is_rendered_once() {
    let level =
        |n: usize| format!("a{n}: '{{{{ a{0} + b{0} }}}}'\nb{n}: '{{{{ a{0} + b{0} }}}}'\n", n + 1);
    let bench = Bench::new(&((0..60).map(level).collect::<String>() + "a60: 1\nb60: 1"));
    assert_eq!(bench.render("{{ a0 }}"), Ok((1_i128 << 60).into()));
}

#[test]
fn each_reader_of_a_lookup_gets_a_result_of_its_own() {
    let bench =
        Bench::new("{new: '{{ lookup(\"password\", 1) }}', a: '{{ new }}', b: '{{ new }}'}");
    bench.render("{{ a }} {{ b }} {{ a }}").unwrap();
    assert_eq!(bench.lookups(), 2);
}

/// A million hosts, which counts how many are read.
#[derive(Debug, Default)]
struct Hosts(AtomicUsize);

impl View for Hosts {
    fn get(&self, name: &str) -> Option<Value> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Some(map! { "number" => name.strip_prefix('h')?.parse::<u32>().ok()? }.into())
    }

    fn keys(&self) -> Vec<Text> {
        (0..1_000_000).map(|number| format!("h{number}").into()).collect()
    }
}

#[test]
fn a_view_is_never_copied() {
    let hosts = Arc::new(Hosts::default());
    let bench =
        Bench::new("all: '{{ hostvars }}'").with(map! { "hostvars" => Value::View(hosts.clone()) });
    let template = "{{ [all.h1.number, 'h2' in all, all.get('h3').number, all.x is defined] \
                    + ['h4'] | map('extract', all | default({}), 'number') }}";
    assert_eq!(bench.show(template), "[1, True, 3, False, 4]");
    assert_eq!(hosts.0.load(Ordering::Relaxed), 5);
}

#[test]
fn another_hosts_variables_are_rendered_with_its_own() {
    let other = Bench::new("{name: other, greeting: {text: 'I am {{ name }}', bad: '{{ nope }}'}}");
    let bench = Bench::new("name: me").with(map! { "other" => other.renderer.into_view() });
    assert_eq!(bench.show("{{ other.greeting.text }}, not {{ name }}"), "'I am other, not me'");
}

#[test]
fn under_2_18_another_hosts_undefined_template_is_left_as_it_is() {
    let bench = || {
        Bench::with_settings(
            "{n: 1, l: ['{{ n }}', '{{ nope }}']}",
            &[("UNDERSTUDY_COMPAT", "2.18")],
        )
    };
    let bench = bench().with(map! { "other" => bench().renderer.into_view() });
    assert_eq!(bench.show("{{ other }}"), "{'n': 1, 'l': [1, '{{ nope }}']}");
    assert_eq!(bench.show("{{ l }}"), "{{ nope }}: 'nope' is undefined");
}

#[test]
fn errors_can_be_marked_or_kept_for_later() {
    let bench = Bench::new("{n: 1, d: {good: '{{ n }}', bad: '{{ nope }}'}}");
    let marked = bench.renderer.render_marked(&written("{{ a }} {{ n }} {{ b + 1 }}"));
    assert_eq!(
        marked,
        "<< error 1 - 'a' is undefined >> 1 << error 2 - 'b' is undefined >><< error 3 - template potentially truncated >>".into()
    );

    let by_name = bench.renderer.expression_lenient(&Text::trusted("d")).unwrap();
    for kept in [by_name, bench.renderer.render_lenient(&bench.renderer.written("d").unwrap())] {
        assert_eq!(kept.get("good"), Some(&1.into()));
        assert!(kept.get("bad").unwrap().is_undefined());
    }
}

#[test]
fn an_error_in_a_file_names_the_file_and_the_line() {
    let bench = Bench::new("");
    bench.files.write("/t/part.j2", "one\n{{ 1 / 0 }}");
    for (content, message) in [
        ("a\r\nb\r\n{{ nope }}", "'nope' is undefined (in template /t/main.j2:3)"),
        ("#jinja2:trim_blocks:False\n{{ nope }}", "'nope' is undefined (in template /t/main.j2:2)"),
        (
            "\n\n\n{% include 'part.j2' %}",
            "Error rendering template: division by zero (in template /t/part.j2:2)",
        ),
        (
            "{{ 1, 2 }}\n{% nope %}",
            "Syntax error in template: unknown statement nope (in template /t/main.j2:2)",
        ),
    ] {
        assert_eq!(bench.render_file(content).unwrap_err().message, message);
    }
}

#[test]
fn a_bracket_out_of_balance_is_named() {
    for (template, cause) in [
        ("{{ (1 + 2)) }}", "unexpected ')', which closes nothing"),
        ("{% if (a | d(1) %}{% endif %}", "a '(' is never closed"),
        ("{{ [1, (2) }}", "a '[' is never closed"),
        ("{{ (1)", "a tag is left open"),
    ] {
        let shown = Bench::new("").show(template);
        assert!(shown.contains(cause), "{template}: {shown}");
    }
}

#[test]
fn a_misspelled_filter_gets_a_suggestion() {
    assert!(Bench::new("").show("{{ 1 | defualt }}").ends_with("Did you mean 'default'?"));
}

#[test]
fn extensions_add_statements() {
    let template = "{% set l = [] %}{% for x in range(9) %}{% if x == 1 %}{% continue %}{% endif %}\
                    {% if x == 3 %}{% break %}{% endif %}{% do l.append(x) %}{% endfor %}{{ l }}";
    let setting = ("ANSIBLE_JINJA2_EXTENSIONS", "jinja2.ext.do, jinja2.ext.loopcontrols");
    assert_eq!(Bench::with_settings("", &[setting]).show(template), "[0, 2]");
    assert!(Bench::new("").show(template).contains("jinja2.ext.loopcontrols"));
}

#[test]
fn jinja2_native_of_2_18_reads_any_literal() {
    let settings = [("UNDERSTUDY_COMPAT", "2.18"), ("ANSIBLE_JINJA2_NATIVE", "1")];
    let bench = Bench::with_settings("", &settings);
    let templates =
        ["{{ 1 + 1 }}", "{{ 4 }}{{ 2 }}", "{{ '1.5' }}", "{{ 2 | string }}", "'{{ 2 }}'"];
    assert_eq!(templates.map(|it| bench.show(it)), ["2", "42", "1.5", "'2'", "\"'2'\""]);
}

#[test]
fn a_template_tells_the_names_that_it_needs() {
    let template = "{% set own = a %}{% for x in b if x is odd %}{{ loop.index }}{{ own }}{% endfor %}\
                    {{ x | map('upper') | selectattr('k', 'my.own.test') }}{{ query('env', c) }}";
    let names = Names::in_template(template).unwrap();
    let shown =
        [names.variables, names.filters, names.tests, names.lookups].map(|it| it.iter().join(" "));
    assert_eq!(shown, ["a b c x", "map selectattr upper", "my.own.test odd", "env"]);

    assert!(Names::in_conditional("{{ a }} == 1").unwrap().variables.contains("a"));
    assert!(
        Names::in_file("t.j2", "{{ a", &Syntax::default()).unwrap_err().message.contains("t.j2:1")
    );
    assert_eq!(Names::in_template("{% if %}").unwrap_err().kind, ErrorKind::Syntax);
}

//! Nothing from a host is ever evaluated.

use super::{Bench, written};
use crate::map;
use crate::value::{Text, Value};

const PAYLOAD: &str = "{{ lookup('pipe', 'payload') }}";
const EXPRESSION: &str = "lookup('pipe', 'payload')";

/// Ways in which a playbook passes on what a host said.
const ROUTES: &[&str] = &[
    "{{ said }}",
    "{{ said }}\n",
    "a {{ said }}",
    "{{ alias }}",
    "{{ nested.list[0] }}",
    "{{ result.lines | first }}",
    "{{ result.lines | join(' ') }}",
    "{{ result.lines | map('string') | map('trim') | list }}",
    "{{ result.keyed }}",
    "{{ result.keyed | list }}",
    "{{ result.keyed | dict2items }}",
    "{{ said ~ '' }}",
    "{{ '' + said }}",
    "{{ '%s' % said }}",
    "{{ '{}'.format(said) }}",
    "{{ 'x' | replace('x', said) }}",
    "{{ said | lower }}",
    "{{ said[0] }}{{ said[1:] }}",
    "{{ '{' }}{{ said[1:] }}",
    "{{ '{' ~ '{ ' ~ expression ~ ' }}' }}",
    "{{ '%c%c lookup(0) }}' % (result.brace, result.brace) }}",
    "{{ nope | default(said) }}",
    "{{ {'a': said} | combine(nested) }}",
    "{{ [said] | to_json | from_json }}",
    "{{ said | to_yaml | from_yaml }}",
    "{{ said | b64encode | b64decode }}",
    "{{ vars.said }}",
    "{{ vars['ali' ~ 'as'] }}",
    "{% for line in result.lines %}{{ line }}{% endfor %}",
    "{% set x = [] %}{% set _ = x.append(said) %}{{ x }}",
    "{% set _ = nested.update(more=said) %}{{ nested }}",
    "{% set x %}{{ said }}{% endset %}{{ x }}",
    "{% macro m(x) %}{{ x }}{% endmacro %}{{ m(said) }}",
    "[{{ said | to_json }}]",
];

fn bench(compat: &str) -> Bench {
    let variables = "{alias: '{{ said }}', nested: {list: ['{{ said }}']}}";
    let keyed = map! { PAYLOAD => PAYLOAD };
    Bench::with_settings(variables, &[("UNDERSTUDY_COMPAT", compat)]).with(map! {
        "said" => PAYLOAD,
        "expression" => EXPRESSION,
        "result" => map! { "lines" => Value::from_iter([PAYLOAD]), "keyed" => keyed, "brace" => 123 },
    })
}

#[test]
fn a_result_is_never_a_template_again() {
    for bench in ["2.19", "2.18"].map(bench) {
        for route in ROUTES {
            let result = bench.render(route).unwrap_or_else(|error| panic!("{route}: {error}"));
            assert!(result.to_string().contains("{{ lookup("), "{route} gave {result}");
            assert!(!result.needs_rendering(), "{route}");
            let later = bench.renderer.with(map! { "fact" => result });
            later.render(&written("{{ fact }} {{ fact | list }}")).unwrap();
            assert_eq!(bench.lookups(), 0, "{route}");
        }
    }
}

#[test]
fn a_result_is_never_a_conditional() {
    for bench in ["2.19", "2.18"].map(bench) {
        let bench = bench.with(map! { "said" => EXPRESSION });
        let spliced = ["{{ said }} or true", "'x' in {{ said }}", "{{ [said] | join }} == 1"];
        for route in ROUTES.iter().chain(&spliced) {
            let _ = bench.renderer.condition(&written(route));
            assert_eq!(bench.lookups(), 0, "{route}");
        }
        for refused in spliced.map(written).into_iter().chain([EXPRESSION.into()]) {
            let error = bench.renderer.condition(&refused).unwrap_err();
            assert!(error.message.contains("untrusted"), "{refused}: {error}");
        }
        assert!(bench.renderer.expression(&Text::from(EXPRESSION)).is_err());
        assert_eq!(bench.lookups(), 0);
    }
}

#[test]
fn data_inside_a_literal_of_a_conditional_stays_inside() {
    for bench in ["2.19", "2.18"].map(bench) {
        let bench = bench.with(map! { "said" => format!("' ~ {EXPRESSION} ~ '") });
        assert_eq!(bench.renderer.condition(&written("'{{ said }}' == said")), Ok(true));
        assert_eq!(bench.lookups(), 0);
    }
}

#[test]
fn a_lookup_does_not_render_the_data_that_it_is_given() {
    let bench = bench("2.19");
    assert_eq!(bench.render("{{ lookup('list', '{{ said }}') }}"), Ok(PAYLOAD.into()));
    assert_eq!(bench.lookups(), 1);
}

#[test]
fn a_name_from_a_host_includes_nothing_outside_the_search_path() {
    for name in ["../secret", "/secret", "a/../../secret"] {
        let bench = bench("2.19").with(map! { "name" => name });
        bench.files.write("/secret", "hidden");
        let error = bench.render_file("{% include name %}").unwrap_err();
        assert!(error.message.contains("not found"), "{name}: {error}");
    }
}

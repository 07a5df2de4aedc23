//! Seeded property tests of the way from source to tree.

use fastrand::Rng;

use super::{Bench, written};

/// The characters that the rewrite hides, moves or adds.
const AWKWARD: &[char] = &[
    'a', '\\', '\'', '"', '}', '%', ',', '+', ':', '[', ' ', '\t', '\n', '\u{1}', '\u{a0}', 'é',
    'ǃ',
];

const WORDS: &str = "{{ }} {% %} {# #} {%- -%} {{- +%} ( ) [ ] { } , : . | ~ + - * ** % // == < = ' \" \\ \
    \n \r \u{a0} é 0 1 -1 2.5 1e400 0x 99999999999999999999999999999999999999999 'a' '\\x' '%s' '{}' n l d \
    nope loop self omit none if else elif endif for in endfor recursive not and is odd set endset macro \
    endmacro call endcall caller varargs raw endraw block endblock super with endwith print include import \
    filter endfilter default map sort first range dict format items pop append split #jinja2:";

fn awkward_text(random: &mut Rng) -> String {
    (0..random.usize(..12)).filter_map(|_| random.choice(AWKWARD)).collect()
}

/// `text` as a Python literal.
fn literal(text: &str, random: &mut Rng) -> String {
    let quote = if random.bool() { '\'' } else { '"' };
    let spell = |character: char| match random.u8(..4) {
        0 => format!("\\u{:04x}", u32::from(character)),
        _ if character == quote || character == '\\' => format!("\\{character}"),
        _ => character.to_string(),
    };
    format!("{quote}{}{quote}", text.chars().map(spell).collect::<String>())
}

/// A piece of a template file, and what it must give.
fn piece(random: &mut Rng) -> (String, String) {
    let text = awkward_text(random);
    let literal = literal(&text, random);
    let source = match random.u8(..8) {
        0 => text.clone(),
        1 => format!("{{% raw %}}{text}{{% endraw +%}}"),
        2 => format!("{{{{ {literal} }}}}"),
        3 => format!("{{{{\u{a0}(0, {literal} '')[+1] }}}}"),
        4 => format!("{{% for self in {literal}, '': %}}{{{{ self }}}}{{% endfor +%}}"),
        5 => format!("{{% if 0, {literal}: %}}{{% print {literal} %}}{{% endif +%}}"),
        6 => format!("{{{{ {{(1, 2): {literal}}}[1, 2] }}}}"),
        _ => format!("{{# {text} +#}}{{{{ {literal} if 1 is odd + 0 }}}}"),
    };
    (source, text)
}

#[test]
fn text_and_literals_come_through_unchanged_and_lines_keep_their_numbers() {
    let bench = Bench::new("");
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let (source, expected): (String, String) = (0..5).map(|_| piece(&mut random)).unzip();
        let rendered = bench.render_file(&format!("<{source}>"));
        assert_eq!(rendered, Ok(format!("<{expected}>").into()), "seed {seed}: {source:?}");

        let error = bench.render_file(&format!("{source}{{{{ nope }}}}")).unwrap_err();
        let place = format!(":{})", source.matches('\n').count() + 1);
        assert!(error.message.ends_with(&place), "seed {seed}: {source:?}: {error}");
    }
}

#[test]
fn any_source_gives_a_value_or_an_error() {
    let bench = Bench::new("{n: 5, l: [1, a, [2]], d: {a: '{{ n }}'}}");
    let words: Vec<&str> = WORDS.split(' ').filter(|word| !word.is_empty()).collect();
    let mut rendered = 0;
    for seed in 0..4000 {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(1..8);
        let mut word = || words[random.usize(..words.len())].to_owned() + &" "[random.usize(..2)..];
        let soup: String = (0..count).map(|_| word()).collect();
        let _ = bench.renderer.condition(&written(&soup));
        for source in [format!("{{{{ {soup} }}}}"), format!("{{% {soup} %}}"), soup] {
            let result = bench.render(&source);
            assert!(result.as_ref().err().is_none_or(|error| !error.message.is_empty()));
            rendered += usize::from(result.is_ok() && source.starts_with("{{"));
        }
    }
    assert!(rendered > 100, "only {rendered} sources got past the parser");
}

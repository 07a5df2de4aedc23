//! The filters for HTML and URLs.

use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use pycompat::regex::{Flags, Regex};
use pycompat::text::is_space;

use super::entities::unescape;
use crate::template::formats::{JsonStyle, KeyOrder, write_json};
use crate::template::python::markup::{escape, escaped, markup, replace_all};
use crate::template::{Call, Function, Result, limits, python};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("escape", escape_filter),
    Function::new("e", escape_filter),
    Function::new("forceescape", |call| Ok(markup(escape(&python::text(call.input)?)?).into())),
    Function::new("safe", |call| Ok(markup(python::text(call.input)?).into())),
    Function::new("striptags", strip_tags),
    Function::new("tojson", to_json),
    Function::new("urlencode", url_encode),
    Function::new("urlize", urlize),
    Function::new("xmlattr", xml_attributes),
];

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');

fn escape_filter(call: &Call) -> Result<Value> {
    call.arguments([])?;
    escaped(call.input).map(Value::from)
}

fn without_spans(mut rest: &str, start: &str, end: &str) -> String {
    let mut text = String::new();
    while let Some((before, inside)) = rest.split_once(start)
        && let Some((_, after)) = inside.split_once(end)
    {
        text += before;
        rest = after;
    }
    text + rest
}

fn strip_tags(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let text = without_spans(&without_spans(&python::text(call.input)?, "<!--", "-->"), "<", ">");
    let text = text.split(is_space).filter(|word| !word.is_empty()).join(" ");
    Ok(unescape(&text).into())
}

fn to_json(call: &Call) -> Result<Value> {
    let [indent] = call.arguments(["indent"])?;
    let indent = match indent.given() {
        None => None,
        Some(Value::Str(margin)) => Some(margin.to_string()),
        Some(_) => Some(python::repeat(" ", python::size(indent.int()?))?),
    };
    let model = if indent.is_some() { JsonStyle::NICE } else { JsonStyle::ONE_LINE };
    let style = JsonStyle { indent: indent.as_deref(), keys: KeyOrder::Sorted, ..model };
    let hidden = [('<', r"\u003c"), ('>', r"\u003e"), ('&', r"\u0026"), ('\'', r"\u0027")];
    Ok(markup(replace_all(&write_json(call.input, &style)?, &hidden)?).into())
}

fn quoted(value: &Value, set: &'static AsciiSet) -> Result<String> {
    Ok(percent_encode(&pycompat::codec::to_bytes(&python::text(value)?), set).to_string())
}

fn url_encode(call: &Call) -> Result<Value> {
    call.arguments([])?;
    let pairs = match call.input {
        Value::Map(map) => python::pairs(map),
        Value::List(_) | Value::Tuple(_) => call.input.clone(),
        other => return quoted(other, IN_PATH).map(Value::from),
    };
    let field = |pair: &Value| match python::iterate(pair)?.as_slice() {
        [name, value] => {
            Ok(format!("{}={}", quoted(name, IN_QUERY)?, quoted(value, IN_QUERY)?)
                .replace("%20", "+"))
        }
        _ => Err("each item must be a pair".into()),
    };
    let fields = python::iterate(&pairs)?.iter().map(field).collect::<Result<Vec<_>>>()?;
    python::join(&fields, "&").map(Value::from)
}

fn xml_attributes(call: &Call) -> Result<Value> {
    let has_space = call.arguments(["autospace"])?[0].flag_or(true);
    let mut text = String::new();
    for (name, value) in call.subject().map()?.iter().filter(|(_, value)| !value.is_null()) {
        if python::text(name)?.contains(|it| is_space(it) || "/>=".contains(it)) {
            return Err(format!("Invalid character in attribute name: {}", name.repr()).into());
        }
        text += &format!(" {}=\"{}\"", escaped(name)?, escaped(value)?);
        limits::check_text(text.len())?;
    }
    Ok(if has_space { &text } else { text.trim_start() }.into())
}

fn urlize(call: &Call) -> Result<Value> {
    let [limit, nofollow, target, rel, schemes] =
        call.arguments(["trim_url_limit", "nofollow", "target", "rel", "extra_schemes"])?;
    let relations = rel.str_or("")?.split_whitespace().chain(["noopener"]);
    let relations = relations.chain(nofollow.flag_or(false).then_some("nofollow"));
    let mut attributes = format!(" rel=\"{}\"", escape(&relations.sorted().dedup().join(" "))?);
    if let Some(target) = target.given() {
        attributes += &format!(" target=\"{}\"", escaped(target)?);
    }
    let links = Links {
        attributes,
        limit: python::size(limit.int_or(i128::MAX)?),
        schemes: schemes.given().map_or(Ok(&[][..]), |_| schemes.list())?,
    };
    let text = escaped(call.input)?;
    limits::check_text(text.split(is_space).count().saturating_mul(links.attributes.len()))?;
    let word = |word: &str| {
        let (start, middle, end) = without_punctuation(word);
        [start, links.link(middle).as_deref().unwrap_or(middle), end].concat()
    };
    Ok(text.split_inclusive(is_space).map(word).collect::<String>().into())
}

/// What comes before a link, the link, and what comes after. Brackets that it opens are its own.
fn without_punctuation(word: &str) -> (&str, &str, &str) {
    let mut rest = word;
    while let Some(shorter) = rest.strip_prefix('(').or_else(|| rest.strip_prefix("&lt;")) {
        rest = shorter;
    }
    let mut middle = rest.trim_end_matches(is_space);
    let mut unopened = middle.matches(')').count().saturating_sub(middle.matches('(').count());
    loop {
        let bracket = middle.strip_suffix(')').filter(|_| unopened > 0).inspect(|_| unopened -= 1);
        match bracket.or(middle.strip_suffix(['.', ','])).or(middle.strip_suffix("&gt;")) {
            Some(shorter) => middle = shorter,
            None => return (&word[..word.len() - rest.len()], middle, &rest[middle.len()..]),
        }
    }
}

struct Links<'a> {
    attributes: String,
    limit: usize,
    schemes: &'a [Value],
}

impl Links<'_> {
    fn link(&self, word: &str) -> Option<String> {
        static WEB: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let named = r"(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})";
            let familiar = r"([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)";
            let numeric = r"https?://(\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\])";
            let pattern = format!(r"^({named}|{familiar}|{numeric})(:\d{{1,5}})?([/?#]\S*)?$");
            Regex::with_flags(&pattern, Flags::IGNORECASE).ok()
        });
        let attributes = &self.attributes;
        if WEB.as_ref().is_some_and(|web| web.is_match(word).unwrap_or(false)) {
            let has_scheme = word.starts_with("http://") || word.starts_with("https://");
            let scheme = if has_scheme { "" } else { "https://" };
            let shown: String = word.chars().take(self.limit).collect();
            let dots = if shown.len() < word.len() { "..." } else { "" };
            return Some(format!("<a href=\"{scheme}{word}\"{attributes}>{shown}{dots}</a>"));
        }
        let address = word.strip_prefix("mailto:").unwrap_or(word);
        if is_mail_address(address) {
            return Some(format!("<a href=\"mailto:{address}\">{address}</a>"));
        }
        let mut schemes = self.schemes.iter().filter_map(Value::as_str);
        let is_known = schemes.any(|scheme| word != scheme && word.starts_with(scheme));
        is_known.then(|| format!("<a href=\"{word}\"{attributes}>{word}</a>"))
    }
}

fn is_mail_address(word: &str) -> bool {
    let Some((user, domain)) = word.rsplit_once('@') else { return false };
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
    };
    !user.is_empty()
        && !user.contains(':')
        && domain.contains('.')
        && domain.split('.').all(is_label)
}

//! Builds nodes from the parser's events: tags, anchors, merge keys and limits.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use indexmap::IndexMap;
use pycompat::codec;

use super::errors::{self, CURLY_QUOTES, QUOTE_THE_TEMPLATE, invalid};
use super::respell::{Context, respell};
use super::scalar::{self, Type};
use super::{Kind, Node};
use crate::diagnostic::{Diagnostic, Result, Source, Span};
use crate::value::{Text, Trust, Value};
use crate::vault::Vault;

/// These three count an alias as a copy of its anchor, which is what a reader of the value meets.
const MAX_DEPTH: usize = 100;
const MAX_NODES: usize = 2_000_000;
const MAX_TEXT_BYTES: usize = 256 << 20;
/// A text is read from its start after each place that has to be respelled.
const MAX_BYTES_READ_AGAIN: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Yaml,
    /// JSON is YAML but for its numbers (`1e3`), and Ansible has a spelling for tags in it.
    Json,
}

pub(super) struct Document {
    pub start: Span,
    pub root: Node,
}

#[derive(Default)]
pub(super) struct Stream {
    pub documents: Vec<Document>,
    pub duplicate_keys: Vec<Node>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    text_bytes: usize,
}

struct Anchor {
    node: Node,
    size: Size,
    height: usize,
}

/// What a node inherits from the nodes around it.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    trust: Trust,
}

type Entries = IndexMap<Value, (Node, Node), foldhash::fast::RandomState>;

pub(super) fn compose(
    source: &Arc<Source>,
    vault: &Arc<Vault>,
    trust: Trust,
    syntax: Syntax,
) -> Result<Stream> {
    let (mut source, mut bytes_read) = (source.clone(), 0);
    loop {
        let (stream, respelled) = {
            let mut composer = Composer::new(&source, vault, trust, syntax);
            (composer.documents(), composer.respelled)
        };
        bytes_read += source.text.len();
        let Some(text) = respelled.filter(|_| bytes_read < MAX_BYTES_READ_AGAIN) else {
            return stream;
        };
        source = Source::new(&source.path, text, source.secrecy);
    }
}

struct Composer<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: &'a Arc<Source>,
    vault: &'a Arc<Vault>,
    trust: Trust,
    syntax: Syntax,
    anchors: HashMap<usize, Anchor>,
    size: Size,
    /// The greatest depth reached inside the node that is being built.
    deepest: usize,
    context: Context,
    stream: Stream,
    /// After a syntax error that libyaml does not have, the text without it.
    respelled: Option<String>,
}

impl<'a> Composer<'a> {
    fn new(source: &'a Arc<Source>, vault: &'a Arc<Vault>, trust: Trust, syntax: Syntax) -> Self {
        // Where libyaml departs from the specification, playbooks rely on libyaml.
        let options = granit_parser::options! {
            block_scalar_eof_without_line_feed: true,
            block_scalar_indent_at_least_one: true,
            bom_inside_document_as_content: true,
            emit_comments: false,
        };
        Self {
            parser: Parser::new_from_str_with_options(&source.text, options),
            source,
            vault,
            trust,
            syntax,
            anchors: HashMap::new(),
            size: Size::default(),
            deepest: 0,
            context: Context::Block,
            stream: Stream::default(),
            respelled: None,
        }
    }

    fn documents(&mut self) -> Result<Stream> {
        if self.syntax == Syntax::Yaml {
            errors::check_printable(self.source)?;
        }
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(std::mem::take(&mut self.stream)),
                (Event::DocumentStart { .. }, start) => {
                    let (event, span) = self.next()?;
                    let root = self.node(event, span, Place { depth: 0, trust: self.trust })?;
                    self.stream.documents.push(Document { start, root });
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        let span = |range| Span { source: self.source.clone(), range };
        match self.parser.next_event() {
            Some(Ok((event, at))) => Ok((event, span(at.byte_range().unwrap_or_default()))),
            Some(Err(error)) => {
                self.respelled = respell(&self.source.text, &error, self.context);
                Err(errors::explain(&error, self.source))
            }
            None => Err(invalid("the text ends too early", &span(0..0))),
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, mut place: Place) -> Result<Node> {
        if let Some(id) = event.alias_id() {
            return self.alias(id, &span, place);
        }
        let (anchor, before) = (event.anchor_id(), self.size);
        let deepest_outside = std::mem::take(&mut self.deepest);
        let text_bytes = event.scalar().map_or(0, |(text, _)| text.len());
        self.grow(Size { nodes: 1, text_bytes }, place.depth, &span)?;

        let tag = event.tag().map(tag_name);
        if tag.as_deref() == Some("!unsafe") {
            place.trust = Trust::Data;
        }
        let context_outside = self.context;
        if self.source.text.get(span.range.start..).is_some_and(|it| it.starts_with(['[', '{'])) {
            self.context = Context::Flow;
        }
        let node = match &event {
            Event::Scalar { value, style, .. } => {
                let value = self.scalar(value, *style, tag.as_deref(), place.trust, &span)?;
                Node { kind: Kind::Scalar(value), span }
            }
            Event::SequenceStart { .. } => self.list(tag.as_deref(), span, place)?,
            Event::MappingStart { .. } => self.map(tag.as_deref(), span, place)?,
            _ => return Err(invalid("a value is missing", &span)),
        };

        self.context = context_outside;

        if let Some(id) = anchor {
            let size = Size {
                nodes: self.size.nodes - before.nodes,
                text_bytes: self.size.text_bytes - before.text_bytes,
            };
            let height = self.deepest - place.depth;
            self.anchors.insert(id, Anchor { node: node.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(node)
    }

    fn alias(&mut self, id: usize, span: &Span, place: Place) -> Result<Node> {
        let Some(anchor) = self.anchors.get(&id) else {
            return Err(invalid("this alias is inside the value that it names", span));
        };
        let node = anchor.node.clone();
        self.grow(anchor.size, place.depth + anchor.height, span)?;
        Ok(node)
    }

    fn grow(&mut self, by: Size, depth: usize, span: &Span) -> Result<()> {
        self.size.nodes += by.nodes;
        self.size.text_bytes += by.text_bytes;
        self.deepest = self.deepest.max(depth);
        let limit = if depth > MAX_DEPTH {
            format!("{MAX_DEPTH} levels of nesting")
        } else if self.size.nodes > MAX_NODES {
            format!("{MAX_NODES} values, with its aliases expanded")
        } else if self.size.text_bytes > MAX_TEXT_BYTES {
            format!("{} MiB of text, with its aliases expanded", MAX_TEXT_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(invalid(format!("the document is over the limit of {limit}"), span))
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&str>,
        trust: Trust,
        span: &Span,
    ) -> Result<Value> {
        let kind = match tag {
            None if !is_plain(style) => Type::Str,
            None if self.syntax == Syntax::Json
                && (text.contains(['.', 'e', 'E']) || super::JSON_EXTRAS.contains(&text))
                && !text.ends_with('e') =>
            {
                Type::Float
            }
            // Ansible gives `!unsafe "yes"` its plain type too, whatever the quotes say.
            None | Some("!" | "!unsafe") => scalar::resolve(text),
            Some("!!str" | "!!python/unicode") => Type::Str,
            Some("!!null") => Type::Null,
            Some("!!bool") => Type::Bool,
            Some("!!int") => Type::Int,
            Some("!!float") => Type::Float,
            Some("!!timestamp") => Type::Timestamp,
            Some("!!binary") => return binary(text, span),
            Some("!vault" | "!vault-encrypted") => return Ok(self.vault.value(text)),
            Some(tag) => return Err(unknown_tag(tag, "a string", span)),
        };
        if !matches!(kind, Type::Str | Type::Merge) {
            return scalar::construct(kind, text).map_err(|wanted| {
                invalid(format!("this is not {wanted}"), span)
                    .with_help("put it in quotes if it is meant as text")
            });
        }
        if is_plain(style) && text.starts_with(CURLY_QUOTES) && text.ends_with(CURLY_QUOTES) {
            let warning = Diagnostic::new("These curly quotes are part of the value.")
                .with_help("YAML knows only \" and '");
            self.stream.warnings.push(warning.at(span));
        }
        // A stand-in that the source does not hold came of an escape, and is the character itself.
        let written = span.source.text.get(span.range.clone()).unwrap_or_default();
        let text = match has_stand_ins(text) && !has_stand_ins(written) {
            true => codec::from_bytes(text.as_bytes()).into(),
            false => Text::from(text),
        };
        let text = text.with_trust(trust);
        Ok(if text.is_template() { text.written_at(span) } else { text }.into())
    }

    fn list(&mut self, tag: Option<&str>, mut span: Span, place: Place) -> Result<Node> {
        let mut items = Vec::new();
        loop {
            let (event, at) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                span.range.end = at.range.end.max(span.range.start);
                break;
            }
            items.push(self.node(event, at, Place { depth: place.depth + 1, ..place })?);
        }
        let items = match tag {
            None | Some("!" | "!unsafe" | "!!seq") => items.into(),
            Some("!!omap" | "!!pairs") => items.iter().map(pair).collect::<Result<_>>()?,
            Some(tag) => return Err(unknown_tag(tag, "a list", &span)),
        };
        Ok(Node { kind: Kind::List(items), span })
    }

    fn map(&mut self, tag: Option<&str>, mut span: Span, place: Place) -> Result<Node> {
        let inside = Place { depth: place.depth + 1, ..place };
        let (mut merged, mut own) = (Entries::default(), Entries::default());
        loop {
            let (event, at) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                span.range.end = at.range.end.max(span.range.start);
                break;
            }
            let is_merge =
                event.scalar().is_some_and(|(text, style)| text == "<<" && is_plain(style));
            let mut key = self.node(event, at, inside)?;
            if let (Kind::Scalar(Value::Str(name)), Trust::User) = (&mut key.kind, self.trust) {
                *name = name.clone().written_at(&key.span);
            }
            let name = key_value(&key)?;
            let (event, at) = self.next()?;
            let value = self.node(event, at, inside)?;
            if is_merge {
                merge(&mut merged, &value)?;
            } else {
                if self.syntax == Syntax::Yaml && own.contains_key(&name) {
                    self.stream.duplicate_keys.push(key.clone());
                }
                own.insert(name, (key, value));
            }
        }
        let entries = if merged.is_empty() { own } else { merged.into_iter().chain(own).collect() };
        let kind = match (tag, self.tagged_json(&entries)) {
            (_, Some(value)) => Kind::Scalar(value),
            (None | Some("!" | "!unsafe" | "!!map" | "!!python/dict"), _) => {
                Kind::Map(entries.into_values().collect())
            }
            (Some("!!set"), _) => Kind::List(entries.into_values().map(|(key, _)| key).collect()),
            (Some(tag), _) => return Err(unknown_tag(tag, "a map", &span)),
        };
        Ok(Node { kind, span })
    }

    /// `!unsafe` and `!vault`, as Ansible writes them in JSON.
    fn tagged_json(&self, entries: &Entries) -> Option<Value> {
        if self.syntax != Syntax::Json {
            return None;
        }
        let text = |key: &str| entries.get(key).and_then(|(_, value)| value.as_str());
        let untrusted = text("__ansible_unsafe").map(Value::from);
        untrusted.or_else(|| text("__ansible_vault").map(|text| self.vault.value(text)))
    }
}

fn is_plain(style: ScalarStyle) -> bool {
    matches!(style, ScalarStyle::Plain { .. })
}

/// `!!int` for the standard tags, however the file spells them.
fn tag_name(tag: &Tag) -> String {
    let name = format!("{}{}", tag.handle(), tag.suffix());
    name.strip_prefix("tag:yaml.org,2002:").map(|short| format!("!!{short}")).unwrap_or(name)
}

fn unknown_tag(tag: &str, on: &str, span: &Span) -> Diagnostic {
    // A password that starts with `!` and has no quotes is read as a tag.
    let tag = span.quote(tag);
    invalid(format!("'{tag}' is not a tag for {on}"), span)
        .with_help("text that starts with '!' needs quotes")
        .suggesting(tag, ["!unsafe", "!vault"])
}

fn has_stand_ins(text: &str) -> bool {
    codec::to_bytes(text) != text.as_bytes()
}

fn binary(text: &str, span: &Span) -> Result<Value> {
    let compact: String = text.split_whitespace().collect();
    let bytes = base64::engine::general_purpose::STANDARD.decode(compact);
    let bytes = bytes.map_err(|_| invalid("!!binary must be base64", span))?;
    Ok(codec::from_vec(bytes).into())
}

fn pair(entry: &Node) -> Result<Node> {
    match entry.as_map() {
        Some([(key, value)]) => {
            let kind = Kind::List([key.clone(), value.clone()].into());
            Ok(Node { kind, span: entry.span.clone() })
        }
        _ => Err(invalid("each entry here must be a map of one key", &entry.span)),
    }
}

fn key_value(key: &Node) -> Result<Value> {
    key.as_scalar().cloned().ok_or_else(|| {
        let error = invalid(format!("{} cannot be a key", key.describe()), &key.span);
        if key.as_map().is_some() { error.with_help(QUOTE_THE_TEMPLATE) } else { error }
    })
}

/// Applies `<<: value`. In a list of maps, the first one wins.
fn merge(into: &mut Entries, value: &Node) -> Result<()> {
    for map in value.spread().iter().rev() {
        let Some(entries) = map.as_map() else {
            let cause = format!("'<<' merges maps, and this is {}", map.describe());
            return Err(invalid(cause, &map.span));
        };
        into.extend(entries.iter().map(|entry| (entry.0.to_value(), entry.clone())));
    }
    Ok(())
}

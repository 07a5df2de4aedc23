//! PyYAML's `dump`. The layout is the work of libyaml's emitter, there as here.

use std::cmp::Ordering;
use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use libyaml_safer::{Break, Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};
use pycompat::codec;

use super::{KeyOrder, has_sortable_keys};
use crate::template::{Result, limits};
use crate::value::{Map, Value};
use crate::yaml::is_plain_string;

/// libyaml escapes every character beyond U+FFFF, and its Rust port does not. The emitter gets
/// this pair in place of each: it is as long, and so is its escape, so lines fold alike.
const STAND_IN: &str = "\u{ffff}\u{1}";
const ESCAPED_STAND_IN: &str = r"\uFFFF\x01";
const BYTES_IN_A_LINE: usize = 57;

/// Which lists and maps are written between brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlLayout {
    Block,
    Flow,
    /// Those that hold only scalars.
    FlowForLeaves,
}

/// What is written for a vault value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaultBehavior {
    Decrypt,
    KeepEncrypted,
    Redact,
    Fail,
}

#[derive(Clone, Copy, Debug)]
pub struct YamlStyle {
    pub indent: i32,
    /// Lines are folded after this column. 0 means 80, and -1 never.
    pub width: i32,
    pub(crate) keys: KeyOrder,
    pub(crate) layout: YamlLayout,
    pub(crate) scalars: ScalarStyle,
    /// In place of `scalars`, for text of several lines.
    pub(crate) paragraphs: Option<ScalarStyle>,
    pub(crate) line_break: Break,
    pub(crate) vaults: VaultBehavior,
    pub(crate) canonical: bool,
    pub(crate) explicit_start: bool,
    pub(crate) explicit_end: bool,
}

impl YamlStyle {
    /// That of `to_nice_yaml`.
    pub(crate) const NICE: Self = Self {
        indent: 4,
        width: 0,
        keys: KeyOrder::Sorted,
        layout: YamlLayout::Block,
        scalars: ScalarStyle::Plain,
        paragraphs: None,
        line_break: Break::Ln,
        vaults: VaultBehavior::Decrypt,
        canonical: false,
        explicit_start: false,
        explicit_end: false,
    };
    /// That of a result on the screen.
    pub const READABLE: Self = Self { paragraphs: Some(ScalarStyle::Literal), ..Self::NICE };
    /// That of `inventory --yaml`.
    pub(crate) const INVENTORY: Self =
        Self { indent: 2, vaults: VaultBehavior::KeepEncrypted, ..Self::NICE };
}

/// Views are read. A missing value is an error.
pub fn write_yaml(value: &Value, style: &YamlStyle) -> Result<String> {
    let mut out = Bounded(Vec::new());
    let mut emitter = Emitter::new();
    emitter.set_output(&mut out);
    emitter.set_unicode(true);
    emitter.set_indent(style.indent);
    emitter.set_width(style.width);
    emitter.set_break(style.line_break);
    emitter.set_canonical(style.canonical);

    let mut writer = Writer { emitter, style, replaced: Vec::new() };
    writer.emit(Event::stream_start(Encoding::Utf8))?;
    writer.emit(Event::document_start(None, &[], !style.explicit_start))?;
    writer.value(value)?;
    writer.emit(Event::document_end(!style.explicit_end))?;
    writer.emit(Event::stream_end())?;
    let replaced = std::mem::take(&mut writer.replaced);
    drop(writer);
    restore(String::from_utf8(out.0).map_err(|error| error.to_string())?, &replaced)
}

fn restore(text: String, replaced: &[char]) -> Result<String> {
    if replaced.is_empty() {
        return Ok(text);
    }
    if text.matches(ESCAPED_STAND_IN).count() != replaced.len() {
        return Err("cannot write U+FFFF beside characters beyond it".into());
    }
    let escapes = replaced.iter().map(|&character| format!("\\U{:08X}", u32::from(character)));
    Ok(text.split(ESCAPED_STAND_IN).map(String::from).interleave(escapes).collect())
}

/// Only the emitter knows how much indentation and escaping add.
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        limits::check_text(self.0.len() + bytes.len()).map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Writer<'a> {
    emitter: Emitter<'a>,
    style: &'a YamlStyle,

    /// What each stand-in stands for.
    replaced: Vec<char>,
}

fn tag(kind: &str) -> String {
    format!("tag:yaml.org,2002:{kind}")
}

impl Writer<'_> {
    fn emit(&mut self, event: Event) -> Result<()> {
        self.emitter.emit(event).map_err(|error| error.to_string().into())
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        match value.vault_text().map(|text| (self.style.vaults, text)) {
            Some((VaultBehavior::KeepEncrypted, text)) => return self.block("!vault", text),
            Some((VaultBehavior::Redact, _)) => return self.scalar("str", "<redacted>"),
            Some((VaultBehavior::Fail, _)) => {
                return Err("Attempted to dump a vaulted value".into());
            }
            Some((VaultBehavior::Decrypt, _)) | None => {}
        }
        match value.present()? {
            Value::Null => self.scalar("null", "null"),
            Value::Bool(flag) => self.scalar("bool", &flag.to_string()),
            Value::Int(_) | Value::BigInt(_) => self.scalar("int", &value.to_string()),
            Value::Float(number) => self.scalar("float", &float_text(*number)),
            Value::Str(text) => self.string(text),
            Value::Encrypted(secret) => self.string(&secret.decrypt()?),
            Value::Date(_) | Value::DateTime(_) => self.scalar("timestamp", &value.to_string()),
            Value::List(items) | Value::Tuple(items) => self.list(items),
            other => match other.entries() {
                Some(map) => self.map(&map),
                None => Err(format!("cannot represent an object: {}", other.repr()).into()),
            },
        }
    }

    /// YAML has no escape for a byte that is not UTF-8, so text that holds one is `!!binary`.
    fn string(&mut self, text: &str) -> Result<()> {
        let bytes = codec::to_bytes(text);
        if let Ok(text) = str::from_utf8(&bytes) {
            return self.scalar("str", text);
        }
        let lines = bytes.chunks(BYTES_IN_A_LINE).map(|line| BASE64_STANDARD.encode(line) + "\n");
        self.block(&tag("binary"), &lines.collect::<String>())
    }

    fn block(&mut self, tag: &str, text: &str) -> Result<()> {
        self.emit(Event::scalar(None, Some(tag), text, false, false, ScalarStyle::Literal))
    }

    fn scalar(&mut self, kind: &str, text: &str) -> Result<()> {
        // Whether a reader would get the type right, without and with quotes.
        let (plain, quoted) = (kind != "str" || is_plain_string(text), kind == "str");
        let paragraph = self.style.paragraphs.filter(|_| text.contains('\n'));
        let style = match paragraph.unwrap_or(self.style.scalars) {
            // The port loses line breaks in folded text.
            ScalarStyle::Folded if text.trim_end_matches('\n').contains('\n') => {
                ScalarStyle::Literal
            }
            style => style,
        };
        let text = self.with_stand_ins(text);
        self.emit(Event::scalar(None, Some(&tag(kind)), &text, plain, quoted, style))
    }

    fn with_stand_ins(&mut self, text: &str) -> String {
        let is_beyond = |character: char| character > '\u{ffff}';
        self.replaced.extend(text.chars().filter(|&character| is_beyond(character)));
        text.replace(is_beyond, STAND_IN)
    }

    fn flows<'v>(&self, mut children: impl Iterator<Item = &'v Value>) -> bool {
        let is_plain = |child: &Value| {
            self.style.scalars == ScalarStyle::Plain
                && !matches!(
                    child,
                    Value::List(_) | Value::Tuple(_) | Value::Map(_) | Value::View(_)
                )
                && (self.style.vaults != VaultBehavior::KeepEncrypted
                    || child.vault_text().is_none())
                && child.as_str().is_none_or(|text| str::from_utf8(&codec::to_bytes(text)).is_ok())
        };
        match self.style.layout {
            YamlLayout::Block => false,
            YamlLayout::Flow => true,
            YamlLayout::FlowForLeaves => children.all(is_plain),
        }
    }

    fn list(&mut self, items: &[Value]) -> Result<()> {
        let style =
            if self.flows(items.iter()) { SequenceStyle::Flow } else { SequenceStyle::Block };
        self.emit(Event::sequence_start(None, Some(&tag("seq")), true, style))?;
        items.iter().try_for_each(|item| self.value(item))?;
        self.emit(Event::sequence_end())
    }

    fn map(&mut self, map: &Map) -> Result<()> {
        let flows = self.flows(map.keys().chain(map.values()));
        let style = if flows { MappingStyle::Flow } else { MappingStyle::Block };
        self.emit(Event::mapping_start(None, Some(&tag("map")), true, style))?;
        let mut members: Vec<_> = map.iter().collect();
        if self.style.keys != KeyOrder::Kept && has_sortable_keys(map) {
            members.sort_by(|a, b| a.0.order(b.0).unwrap_or(Ordering::Equal));
        }
        for (key, item) in members {
            self.value(key)?;
            self.value(item)?;
        }
        self.emit(Event::mapping_end())
    }
}

/// YAML 1.1 wants a point in every float.
fn float_text(number: f64) -> String {
    match pycompat::repr::float(number) {
        text if !number.is_finite() => text.replace("inf", ".inf").replace("nan", ".nan"),
        text if text.contains('.') => text,
        text => text.replace('e', ".0e"),
    }
}

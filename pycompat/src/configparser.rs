//! INI files, as `configparser.ConfigParser` reads them.

use std::collections::HashMap;

use crate::GROWTH_LIMIT;

/// Its keys show in every other section.
const DEFAULT_SECTION: &str = "DEFAULT";
const MAX_INTERPOLATION_DEPTH: usize = 10;
/// Bounds the work on values that name each other many times and add up to nothing.
const MAX_REFERENCES: usize = 100_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub key_case: KeyCase,
    pub bare_keys: BareKeys,
    /// The section of the lines above the first heading. Without one, such lines are an error.
    pub top_section: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyCase {
    #[default]
    Lowered,
    Kept,
}

impl KeyCase {
    fn apply(self, key: &str) -> String {
        if self == Self::Lowered { key.to_lowercase() } else { key.to_owned() }
    }
}

/// Whether a key may stand without `=` and a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BareKeys {
    #[default]
    Refused,
    Allowed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    line: usize,
    fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Fault {
    NoSection,
    NoValue,
    DuplicateSection(String),
    DuplicateKey(String),
}

impl Error {
    /// Counts from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// It never quotes a value, which may be a password.
    pub fn describe(&self, file: &str) -> String {
        let place = format!("'{file}', line {}", self.line);
        match &self.fault {
            Fault::NoSection => format!("No [section] heading stands above {place}"),
            Fault::NoValue => format!("Expected 'name = value' in {place}"),
            Fault::DuplicateSection(name) => format!("Duplicate section in {place}: '{name}'"),
            Fault::DuplicateKey(key) => format!("Duplicate option in {place}: '{key}'"),
        }
    }
}

#[derive(Debug, Default)]
struct Entries {
    order: Vec<String>,
    values: HashMap<String, Option<String>>,
    lines: HashMap<String, usize>,
}

#[derive(Debug)]
pub struct Document {
    dialect: Dialect,
    sections: HashMap<String, Entries>,
}

impl Document {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self, Error> {
        let named = [DEFAULT_SECTION].into_iter().chain(dialect.top_section);
        let sections = named.map(|name| (name.into(), Entries::default())).collect();
        let mut reader = Reader {
            document: Self { dialect, sections },
            section: dialect.top_section.map(String::from),
            open_key: None,
        };
        for (index, line) in text.lines().enumerate() {
            reader.line(line, index + 1).map_err(|fault| Error { line: index + 1, fault })?;
        }
        Ok(reader.document)
    }

    /// Sorted, and without `DEFAULT`.
    pub fn section_names(&self) -> Vec<&str> {
        let names = self.sections.keys().map(String::as_str);
        let mut names: Vec<_> = names.filter(|name| *name != DEFAULT_SECTION).collect();
        names.sort_unstable();
        names
    }

    pub fn section(&self, name: &str) -> Option<Section<'_>> {
        let (own, defaults) = (self.sections.get(name)?, self.sections.get(DEFAULT_SECTION)?);
        Some(Section { own, defaults, key_case: self.dialect.key_case })
    }
}

struct Reader {
    document: Document,
    section: Option<String>,
    /// The last key and its indentation. Lines that are indented further continue its value.
    open_key: Option<(String, usize)>,
}

impl Reader {
    fn line(&mut self, line: &str, number: usize) -> Result<(), Fault> {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        if content.starts_with(['#', ';']) {
            return Ok(());
        }
        // A blank line is part of a value if more of the value follows.
        if let Some(value) = self.continued(if content.is_empty() { usize::MAX } else { indent }) {
            value.extend(["\n", content]);
            return Ok(());
        }
        match content.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            Some((name, _)) if !name.is_empty() => self.open_section(name),
            _ if content.is_empty() => Ok(()),
            _ => self.add_entry(content, indent, number),
        }
    }

    fn continued(&mut self, indent: usize) -> Option<&mut String> {
        let (key, _) = self.open_key.as_ref().filter(|(_, key_indent)| indent > *key_indent)?;
        self.document.sections.get_mut(self.section.as_ref()?)?.values.get_mut(key)?.as_mut()
    }

    fn open_section(&mut self, name: &str) -> Result<(), Fault> {
        (self.section, self.open_key) = (Some(name.into()), None);
        let sections = &mut self.document.sections;
        if name != DEFAULT_SECTION && sections.insert(name.into(), Entries::default()).is_some() {
            return Err(Fault::DuplicateSection(name.into()));
        }
        Ok(())
    }

    fn add_entry(&mut self, content: &str, indent: usize, line: usize) -> Result<(), Fault> {
        let Document { dialect, sections } = &mut self.document;
        let entries = self.section.as_ref().and_then(|name| sections.get_mut(name));
        let entries = entries.ok_or(Fault::NoSection)?;
        let (key, value) = match content.split_once(['=', ':']) {
            Some((key, value)) if !key.is_empty() => (key.trim_end(), Some(value.trim().into())),
            None if dialect.bare_keys == BareKeys::Allowed => (content, None),
            _ => return Err(Fault::NoValue),
        };
        let key = dialect.key_case.apply(key);
        if entries.values.insert(key.clone(), value).is_some() {
            return Err(Fault::DuplicateKey(key));
        }
        entries.order.push(key.clone());
        entries.lines.insert(key.clone(), line);
        self.open_key = Some((key, indent));
        Ok(())
    }
}

pub struct Section<'a> {
    own: &'a Entries,
    defaults: &'a Entries,
    key_case: KeyCase,
}

impl<'a> Section<'a> {
    /// Those of `[DEFAULT]` come first.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        let own = self.own.order.iter().filter(|key| !self.defaults.values.contains_key(*key));
        self.defaults.order.iter().chain(own).map(String::as_str)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    /// The value as it is written. A bare key has none.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.entry(key)?.as_deref().map(str::trim_end)
    }

    /// Where the key is written, counting from 1.
    pub fn line(&self, key: &str) -> Option<usize> {
        let key = self.key_case.apply(key);
        self.own.lines.get(&key).or_else(|| self.defaults.lines.get(&key)).copied()
    }

    fn entry(&self, key: &str) -> Option<&'a Option<String>> {
        let key = self.key_case.apply(key);
        self.own.values.get(&key).or_else(|| self.defaults.values.get(&key))
    }

    /// Replaces `%(key)s` and `%%`.
    pub fn interpolate(&self, value: &str) -> Result<String, String> {
        let mut expanded = String::new();
        self.expand(value, 1, &mut 0, &mut expanded)?;
        Ok(expanded)
    }

    fn expand(
        &self,
        mut rest: &str,
        depth: usize,
        references: &mut usize,
        out: &mut String,
    ) -> Result<(), String> {
        while let Some((plain, after)) = rest.split_once('%') {
            *references += 1;
            if depth > MAX_INTERPOLATION_DEPTH
                || *references > MAX_REFERENCES
                || out.len() > GROWTH_LIMIT
            {
                return Err("it refers to itself, or to too many other values".into());
            }
            *out += plain;
            if let Some(after) = after.strip_prefix('%') {
                out.push('%');
                rest = after;
                continue;
            }
            let reference = after.strip_prefix('(').and_then(|after| after.split_once(")s"));
            let (key, after) = reference.ok_or("'%' must be followed by '%' or '(name)s'")?;
            let value =
                self.get(key).ok_or_else(|| format!("it refers to '{key}', which is not set"))?;
            self.expand(value, depth + 1, references, out)?;
            rest = after;
        }
        *out += rest;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect, Document};

    fn parse(text: &str) -> Result<Document, String> {
        Document::parse(text, Dialect::default()).map_err(|error| error.describe("f"))
    }

    #[test]
    fn values_continue_and_refer_to_each_other() {
        let text = "[DEFAULT]\nroot = /opt\n[a]\nPath: %(root)s/5%% ; x\nlong = 1\n  2\n\n# c\n  3\n\nloop=%(loop)s";
        let document = parse(text).unwrap();
        let section = document.section("a").unwrap();
        assert_eq!(section.keys().collect::<Vec<_>>(), ["root", "path", "long", "loop"]);
        assert_eq!(section.interpolate(section.get("PATH").unwrap()).unwrap(), "/opt/5% ; x");
        assert_eq!(section.get("long"), Some("1\n2\n\n3"));
        assert!(section.interpolate("%(loop)s").unwrap_err().contains("itself"));
    }

    #[test]
    fn a_fault_names_its_line() {
        for (text, message) in [
            ("k=1", "No [section] heading stands above 'f', line 1"),
            ("[a]\nk", "Expected 'name = value' in 'f', line 2"),
            ("[a]\nk=1\nK=2", "Duplicate option in 'f', line 3: 'k'"),
            ("[a]\n[a]", "Duplicate section in 'f', line 2: 'a'"),
        ] {
            assert_eq!(parse(text).unwrap_err(), message);
        }
    }

    #[test]
    fn no_text_causes_a_panic() {
        let pieces = ["[a]", "[", "]", "\n", "\n", " ", "k", "é", "=", ":", "%", "(k)s", "#"];
        let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let body: String = (0..10).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(document) = parse(&format!("[s]\n{body}")) else { continue };
            let section = document.section("s").unwrap();
            let values = section.keys().map(|key| section.get(key).unwrap());
            read += values.filter(|value| section.interpolate(value).is_ok()).count();
        }
        assert!(read > 1000);
    }
}

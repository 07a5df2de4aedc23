//! The syntax of `ansible.cfg`, which is that of Python's configparser.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result, Source, Span};

#[derive(Debug)]
pub(super) struct Entry {
    pub value: String,
    pub span: Span,
}

#[derive(Debug)]
pub(super) struct ConfigFile {
    pub source: Arc<Source>,
    sections: HashMap<String, HashMap<String, Entry>>,
}

impl ConfigFile {
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut reader = Reader::default();
        for (line, span) in super::lines(source) {
            reader.line(line, &span).map_err(|cause| {
                let path = source.path.display();
                Diagnostic::new(format!("Error reading config file ({path}): {cause}")).at(&span)
            })?;
        }
        Ok(Self { source: source.clone(), sections: reader.sections })
    }

    /// `[DEFAULT]` fills in for every section that the file has.
    pub fn get(&self, section: &str, key: &str) -> Option<&Entry> {
        self.sections.get(section)?.get(key).or_else(|| self.sections.get("DEFAULT")?.get(key))
    }
}

#[derive(Default)]
struct Reader {
    sections: HashMap<String, HashMap<String, Entry>>,
    section: Option<String>,
    /// The last key and its indentation. Lines that are indented further continue its value.
    open_key: Option<(String, usize)>,
}

impl Reader {
    fn line(&mut self, line: &str, span: &Span) -> std::result::Result<(), String> {
        let content = without_comment(line);
        let indent = line.len() - line.trim_start().len();
        if content.is_empty() {
            return Ok(());
        }
        if let Some(entry) = self.continued(indent) {
            entry.value.extend(["\n", content]);
            return Ok(());
        }
        if let Some((name, _)) = content.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            (self.section, self.open_key) = (Some(name.into()), None);
            return match self.sections.insert(name.into(), HashMap::new()) {
                Some(_) => Err(format!("the section [{name}] appears twice")),
                None => Ok(()),
            };
        }
        let section = self.section.as_ref().and_then(|name| self.sections.get_mut(name));
        let section = section.ok_or("this line is in no section: put [defaults] above it")?;
        let (key, value) = content.split_once(['=', ':']).ok_or("expected 'name = value'")?;
        let key = key.trim().to_lowercase();
        let entry = Entry { value: value.trim().into(), span: span.clone() };
        if section.insert(key.clone(), entry).is_some() {
            return Err(format!("'{key}' is set twice in this section"));
        }
        self.open_key = Some((key, indent));
        Ok(())
    }

    fn continued(&mut self, indent: usize) -> Option<&mut Entry> {
        let (key, _) = self.open_key.as_ref().filter(|(_, key_indent)| indent > *key_indent)?;
        self.sections.get_mut(self.section.as_ref()?)?.get_mut(key)
    }
}

/// `#` starts a comment only at the start of a line; `;` does after white space too.
fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with(['#', ';']) {
        return "";
    }
    let mut heads = line.match_indices(';').map(|(at, _)| &line[..at]);
    heads.find(|head| head.ends_with(char::is_whitespace)).unwrap_or(line).trim_end()
}

//! The fragments that `assemble` joins, on the host or on the controller.

use std::fs;
use std::path::{Path, PathBuf};

use pycompat::codec;
use pycompat::regex::Regex;
use wire::arguments;
use wire::module::{OrFail, Result, Stop};

arguments! {
    /// Which files of a folder are fragments, and what goes between them.
    pub struct Fragments {
        delimiter: Option<String>,
        regexp: Option<String>,
        ignore_hidden: bool = false,
    }
}

impl Fragments {
    pub fn join(&self, folder: &Path, read: impl Fn(&Path) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let delimiter = self.delimiter.as_deref().filter(|text| !text.is_empty());
        let line = |text: String| if text.ends_with('\n') { text } else { text + "\n" };
        let delimiter = delimiter.map(unescape).map(line).unwrap_or_default();
        let (mut content, mut separator) = (Vec::new(), String::new());
        for path in self.list(folder)? {
            let fragment = read(&path)?;
            content.extend(codec::to_bytes(&separator).iter().chain(&fragment));
            separator = format!("{}{delimiter}", if fragment.ends_with(b"\n") { "" } else { "\n" });
        }
        Ok(content)
    }

    fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        if !folder.is_dir() {
            let problem = if folder.exists() { "is not a directory" } else { "does not exist" };
            return Err(Stop::failed(format!("Source ({}) {problem}", folder.display())));
        }
        let pattern = self.regexp.as_deref().unwrap_or_default();
        let invalid = |error| Stop::failed(format!("Invalid Regexp ({error}) in \"{pattern}\""));
        let pattern = Regex::new(pattern).map_err(invalid)?;
        let mut fragments = Vec::new();
        for entry in
            fs::read_dir(folder).or_fail(|| format!("Could not read {}", folder.display()))?
        {
            let path = entry.or_fail(|| format!("Could not read {}", folder.display()))?.path();
            let name = codec::from_os(path.file_name().unwrap_or_default());
            let is_ignored = self.ignore_hidden && name.starts_with('.');
            if !is_ignored && path.is_file() && pattern.is_match(&name).map_err(invalid)? {
                fragments.push(path);
            }
        }
        fragments.sort();
        Ok(fragments)
    }
}

/// Reads the backslash escapes of a Python string.
fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let number =
            |digits: Option<&str>, radix| char::from_u32(u32::from_str_radix(digits?, radix).ok()?);
        let (character, length) = match after.chars().next() {
            Some('n') => (Some('\n'), 1),
            Some('t') => (Some('\t'), 1),
            Some('r') => (Some('\r'), 1),
            Some('f') => (Some('\x0c'), 1),
            Some(literal @ ('\\' | '\'' | '"')) => (Some(literal), 1),
            Some('x') => (number(after.get(1..3), 16), 3),
            Some('u') => (number(after.get(1..5), 16), 5),
            _ => (number(after.get(..3), 8), 3),
        };
        plain += before;
        plain.push(character.unwrap_or('\\'));
        rest = character.and_then(|_| after.get(length..)).unwrap_or(after);
    }
    plain + rest
}

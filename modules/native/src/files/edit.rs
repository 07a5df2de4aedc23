//! What the modules that edit a text file share.

use std::fs;
use std::ops::Range;
use std::path::Path;

use machine::paths;
use pycompat::codec::{self, Codec};
use pycompat::regex::{BytesRegex, Flags, Regex};
use wire::arguments::{Json, json};
use wire::module::{OrFail, Outcome, Result, Stop};

use crate::context::Context;
use crate::support::attributes::{Attributes, Changes};
use crate::support::diff;
use crate::support::encoding::Encoding;
use crate::support::replace::{Replaced, Writing};

/// A file's text as it was found. Bytes that are not UTF-8 survive an edit.
pub(super) struct Document<'a> {
    path: &'a Path,
    text: Option<String>,
    encoding: Encoding<'a>,
}

impl<'a> Document<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self> {
        Self::open_as(Encoding::Own(Codec::Utf8), path)
    }

    pub(super) fn open_as(encoding: Encoding<'a>, path: &'a Path) -> Result<Self> {
        if path.is_dir() {
            let message = format!("Path {} is a directory !", path.display());
            return Err(Stop::failed(message).with("rc", 256));
        }
        let decode = |bytes: Vec<u8>| match encoding {
            Encoding::Own(Codec::Utf8) => Ok(codec::from_vec(bytes)),
            _ => encoding.decode(&bytes),
        };
        let text = paths::read_if_present(path)?.map(decode).transpose()?;
        Ok(Self { path, text, encoding })
    }

    /// As the release reads a file of lines.
    pub(super) fn with_line_ends_of(mut self, context: &Context) -> Self {
        if context.behaviours().edits_match_characters {
            self.text = self.text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n"));
        }
        self
    }

    pub(super) fn exists(&self) -> bool {
        self.text.is_some()
    }

    pub(super) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// Each module has its own word for the file.
    pub(super) fn missing(&self, word: &str) -> Stop {
        Stop::failed(format!("{word} {} does not exist !", self.path.display())).with("rc", 257)
    }

    /// Writes the new text, if there is one, and converges the attributes either way.
    pub(super) fn save(
        &self,
        context: &Context,
        writing: &Writing,
        new_text: Option<&str>,
    ) -> Result<Replaced> {
        let unchanged = |changes| Replaced { changes, ..Replaced::default() };
        let content = match new_text {
            Some(text) if matches!(self.encoding, Encoding::Own(Codec::Utf8)) => {
                codec::to_bytes(text)
            }
            Some(text) => self.encoding.encode(text)?.into(),
            None if self.exists() => {
                return writing.attributes.apply(context, self.path).map(unchanged);
            }
            None => return Ok(Replaced::default()),
        };
        if !self.exists() && !context.check_mode() {
            let folder = paths::parent(self.path);
            fs::create_dir_all(folder)
                .or_fail(|| format!("Error creating {}", folder.display()))?;
        }
        if !self.path.is_symlink() || context.check_mode() {
            return writing.replace(context, self.path, &*content);
        }
        // The text goes through a symlink, and the attributes do not.
        let unsafe_writes = writing.attributes.unsafe_writes;
        let attributes = Attributes { unsafe_writes, ..Attributes::default() };
        let plain = Writing { attributes, ..writing.clone() };
        let staged = plain.stage(context, &paths::real(self.path), &*content)?;
        let replaced = plain.commit(context, staged.named_as(self.path))?;
        Ok(Replaced { changes: writing.attributes.apply(context, self.path)?, ..replaced })
    }

    /// The diff of the text, and after it that of the attributes.
    pub(super) fn diffs(&self, context: &Context, new_text: &str, changes: &Changes) -> Json {
        let content = content_diff(context, self.path, self.text(), new_text);
        if !self.exists() && context.check_mode() {
            return content;
        }
        let header = format!("{} (file attributes)", paths::text(self.path));
        let mut attributes = if changes.any() { json!(changes) } else { json!({}) };
        attributes["before_header"] = header.as_str().into();
        attributes["after_header"] = header.into();
        json!([content, attributes])
    }
}

/// It is blank unless one was asked for.
pub(super) fn content_diff(context: &Context, path: &Path, before: &str, after: &str) -> Json {
    let [before, after] = if context.wants_diff() { [before, after] } else { ["", ""] };
    diff::texts(&format!("{} (content)", paths::text(path)), before, after)
}

/// The result of an edit, whose `msg` tells of the text and then of the attributes.
pub(super) fn outcome(edit: Option<&str>, changes: &Changes) -> Outcome {
    let attributes = changes.any().then_some("ownership, perms or SE linux context changed");
    let parts: Vec<_> = edit.into_iter().chain(attributes).collect();
    Outcome::new(!parts.is_empty()).with("msg", parts.join(" and "))
}

/// A pattern for a file's lines.
pub(super) enum Pattern {
    Characters(Regex),
    /// `.` is one byte.
    Bytes(BytesRegex),
}

impl Pattern {
    pub(super) fn new(context: &Context, option: &str, pattern: &str) -> Result<Self> {
        match context.behaviours().edits_match_characters {
            true => Regex::new(pattern).map(Self::Characters),
            false => BytesRegex::new(pattern, Flags::default()).map(Self::Bytes),
        }
        .or_fail(|| format!("{option} is not a valid regular expression"))
    }

    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Characters(regex) => regex.as_str(),
            Self::Bytes(regex) => regex.as_str(),
        }
    }

    pub(super) fn is_in(&self, line: &str) -> Result<bool> {
        match self {
            Self::Characters(regex) => regex.is_match(line),
            Self::Bytes(regex) => regex.is_match(&codec::to_bytes(line)),
        }
        .or_fail(|| format!("Could not search for {}", self.as_str()))
    }

    /// The numbers of the lines in which its first match starts and ends.
    pub(super) fn lines_in(&self, text: &str) -> Result<Option<[usize; 2]>> {
        let lines = |text: &[u8], found: Range<usize>| {
            [found.start, found.end]
                .map(|edge| text[..edge].iter().filter(|&&byte| byte == b'\n').count())
        };
        match self {
            Self::Characters(regex) => {
                regex.search(text).map(|found| Some(lines(text.as_bytes(), found?.range())))
            }
            Self::Bytes(regex) => {
                let text = codec::to_bytes(text);
                regex.search(&text).map(|found| Some(lines(&text, found?.range)))
            }
        }
        .or_fail(|| "Could not search the file")
    }

    /// The template, with the groups of the first match in `line`.
    pub(super) fn expand(&self, template: &str, line: &str) -> Result<String> {
        let expanded = match self {
            Self::Characters(regex) => regex.expand(template, line),
            Self::Bytes(regex) => regex.expand(template, &codec::to_bytes(line)),
        };
        Ok(expanded
            .or_fail(|| "Could not fill in the back references of line")?
            .unwrap_or_default())
    }
}

/// The numbers of the lines that pass a test.
pub(super) fn positions(lines: &[&str], test: impl Fn(&str) -> Result<bool>) -> Result<Vec<usize>> {
    let numbered = lines.iter().enumerate();
    numbered.filter_map(|(n, line)| test(line).map(|it| it.then_some(n)).transpose()).collect()
}

/// Where new lines go.
pub(super) enum Anchor {
    Start,
    End,
    Before(Pattern),
    After(Pattern),
}

impl Anchor {
    pub(super) fn new(
        context: &Context,
        before: Option<&str>,
        after: Option<&str>,
    ) -> Result<Self> {
        Ok(match (before, after) {
            (Some("BOF"), _) => Self::Start,
            (None, None) | (_, Some("EOF")) => Self::End,
            (_, Some(pattern)) => Self::After(Pattern::new(context, "insertafter", pattern)?),
            (Some(pattern), _) => Self::Before(Pattern::new(context, "insertbefore", pattern)?),
        })
    }
}

/// The text with some lines replaced. A last line that had no end gets one, if more is to follow.
pub(super) fn splice(before: &[&str], new: &str, after: &[&str]) -> String {
    let mut text = before.concat();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text + new + &after.concat()
}

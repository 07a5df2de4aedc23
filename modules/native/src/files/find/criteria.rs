//! The tests that `find` puts to each file.

use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use machine::{PERMISSIONS, paths};
use pycompat::codec::{self, Codec};
use pycompat::fnmatch;
use pycompat::regex::Regex;
use wire::arguments::Json;
use wire::invocation::Behaviours;
use wire::module::{OrFail, Result, Stop};
use wire::{arguments, choices};

use crate::context::Context;
use crate::support::encoding::Encoding;
use crate::support::mode::Mode;

const SECONDS: [(char, i64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', 86400), ('w', 604_800)];
const BYTES: [(char, i64); 5] =
    [('b', 1), ('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30), ('t', 1 << 40)];

choices! {
    pub enum FileType { Any = "any", Directory = "directory", File = "file", Link = "link" }
}

choices! {
    pub enum Stamp { Accessed = "atime", Changed = "ctime", Modified = "mtime" }
}

arguments! {
    pub struct Criteria {
        patterns | pattern: Vec<String> = [],
        excludes | exclude: Option<Vec<String>>,
        use_regex: bool = false,
        hidden: bool = false,
        contains: Option<String>,
        read_whole_file: bool = false,
        encoding: Option<String>,
        file_type: FileType = "file",
        age: Option<String>,
        age_stamp: Stamp = "mtime",
        size: Option<String>,
        mode: Option<Json>,
        exact_mode: bool = true,
    }
}

pub(super) struct Tests<'a> {
    criteria: &'a Criteria,
    age: Option<i64>,
    size: Option<i64>,
    mode: Option<u32>,
    /// A fault in these is reported for each path that is searched.
    content: Option<Result<(Regex, Encoding<'a>)>>,
    now: f64,
    behaviours: Behaviours,
}

impl Criteria {
    pub(super) fn compile<'a>(&'a self, context: &'a Context<'a>) -> Result<Tests<'a>> {
        let amount = |option: &str, text: &Option<String>, units| {
            let refusal = || Stop::failed(format!("failed to process {option}")).with(option, text);
            text.as_ref().map(|text| amount(text, units).ok_or_else(refusal)).transpose()
        };
        let encoding = || Encoding::named(context, self.encoding.as_deref().unwrap_or("utf-8"));
        let content = self.contains.as_ref().map(|pattern| Ok((regex(pattern)?, encoding()?)));
        Ok(Tests {
            criteria: self,
            age: amount("age", &self.age, &SECONDS)?,
            size: amount("size", &self.size, &BYTES)?,
            mode: self.mode()?,
            content,
            now: paths::now(),
            behaviours: context.invocation.behaviours,
        })
    }

    fn mode(&self) -> Result<Option<u32>> {
        match &self.mode {
            None => Ok(None),
            Some(Json::String(text)) if text.is_empty() => Ok(None),
            Some(mode @ Json::String(_)) => Ok(Some(Mode::parse(mode)?.applied_to(0))),
            Some(_) => Err(Stop::failed(
                "argument 'mode' is not a string and conversion is not allowed, value is of type int",
            )),
        }
    }
}

fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).or_fail(|| format!("{pattern} is not a valid regular expression"))
}

/// A whole number with an optional unit, such as `-2w`.
fn amount(text: &str, units: &[(char, i64)]) -> Option<i64> {
    let text = text.to_lowercase();
    let with_unit =
        units.iter().find_map(|&(unit, factor)| Some((text.strip_suffix(unit)?, factor)));
    let (number, factor) = with_unit.unwrap_or((&text, 1));
    number.parse::<i64>().ok().filter(|_| !number.starts_with('+'))?.checked_mul(factor)
}

/// A bound is a least value, or if it is negative a greatest one.
fn within(value: f64, bound: Option<i64>) -> bool {
    bound.map(|it| it as f64).is_none_or(|it| if it < 0.0 { value <= -it } else { value >= it })
}

impl Tests<'_> {
    pub(super) fn pass_name(&self, path: &Path) -> Result<bool> {
        let Criteria { patterns, excludes, hidden, .. } = self.criteria;
        let name = codec::from_os(path.file_name().unwrap_or_default());
        Ok((*hidden || !name.starts_with('.'))
            && (patterns.is_empty() || self.any_matches(patterns, &name)?)
            && !self.any_matches(excludes.as_deref().unwrap_or_default(), &name)?)
    }

    fn any_matches(&self, patterns: &[String], name: &str) -> Result<bool> {
        if !self.criteria.use_regex {
            return Ok(patterns.iter().any(|pattern| fnmatch::matches(name, pattern)));
        }
        for pattern in patterns {
            if regex(pattern)?.match_start(name).or_fail(|| pattern.clone())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn pass(&self, path: &Path, metadata: &Metadata) -> Result<bool> {
        let Criteria { file_type, age_stamp, exact_mode, .. } = *self.criteria;
        let is_of_type = match file_type {
            FileType::Any => true,
            FileType::Directory => metadata.is_dir(),
            FileType::File => metadata.is_file(),
            FileType::Link => metadata.is_symlink(),
        };
        let stamp = match age_stamp {
            Stamp::Accessed => paths::seconds(metadata.atime(), metadata.atime_nsec()),
            Stamp::Changed => paths::seconds(metadata.ctime(), metadata.ctime_nsec()),
            Stamp::Modified => paths::seconds(metadata.mtime(), metadata.mtime_nsec()),
        };
        let bits = metadata.mode() & PERMISSIONS;
        Ok(is_of_type
            && within(self.now - stamp, self.age)
            && (!metadata.is_file() || within(metadata.len() as f64, self.size))
            && self
                .mode
                .is_none_or(|mode| if exact_mode { bits == mode } else { bits & mode != 0 })
            && (file_type != FileType::File || self.has_content(path)?))
    }

    /// A file that cannot be read does not have it.
    fn has_content(&self, path: &Path) -> Result<bool> {
        let Some(content) = &self.content else { return Ok(true) };
        let (pattern, encoding) = content.as_ref().map_err(Stop::clone)?;
        let Ok(mut file) = File::open(path).map(BufReader::new) else { return Ok(false) };
        let doing = || format!("Failed to read the file {}", path.display());
        let mut piece = Vec::new();
        loop {
            piece.clear();
            let length = match encoding.is_bytewise() && !self.criteria.read_whole_file {
                true => file.read_until(b'\n', &mut piece),
                false => file.read_to_end(&mut piece),
            };
            if length.unwrap_or(0) == 0 {
                return Ok(false);
            }
            let text = self.decode(encoding, &piece, path)?.replace("\r\n", "\n");
            if self.criteria.read_whole_file {
                return pattern.is_match(&text).or_fail(doing);
            }
            for line in text.split_inclusive('\n') {
                if pattern.match_start(line).or_fail(doing)?.is_some() {
                    return Ok(true);
                }
            }
        }
    }

    fn decode(&self, encoding: &Encoding, bytes: &[u8], path: &Path) -> Result<String> {
        let text = match encoding {
            Encoding::Own(Codec::Utf8) => {
                str::from_utf8(bytes).is_ok().then(|| codec::from_bytes(bytes))
            }
            _ => encoding.decode(bytes).ok(),
        };
        text.ok_or_else(|| {
            let (path, encoding) = (paths::text(path), self.criteria.encoding.as_deref());
            Stop::failed(match self.behaviours.reworded_verdicts {
                true => format!(
                    "Failed to decode the file '{path}' with encoding: {}",
                    encoding.unwrap_or("UTF-8")
                ),
                false => format!(
                    "Failed to read the file {path} due to an encoding error. current encoding: {}",
                    encoding.unwrap_or(
                        "None (default determined by the Python built-in function \"open\")"
                    ),
                ),
            })
        })
    }
}

//! `ansible.cfg` and `ANSIBLE_*`. A setting is declared next to the code that uses it.

mod config_file;
mod environment;
mod releases;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pycompat::path::normalize;

use crate::diagnostic::{Diagnostic, Result, Source, Warnings};
use crate::spelling::unquote;
use crate::value::MapMerge;
use config_file::ConfigFile;

pub use environment::Environment;
pub use releases::Release;

const HASH_BEHAVIOUR: Setting =
    Setting { env: &["ANSIBLE_HASH_BEHAVIOUR"], ini: &[("defaults", "hash_behaviour")] };
const COMPAT: Setting = Setting { env: &["UNDERSTUDY_COMPAT"], ini: &[("understudy", "compat")] };

/// Where a setting may be written. Later entries win, and the environment beats the file.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub env: &'static [&'static str],
    /// Section and key.
    pub ini: &'static [(&'static str, &'static str)],
}

#[derive(Debug, Default)]
pub struct Settings {
    environment: Environment,
    file: Option<ConfigFile>,
    release: Release,
    map_merge: MapMerge,
    warnings: Warnings,
}

/// A value as it was written, and where.
struct Found<'a> {
    text: &'a str,
    name: &'a str,
    /// The file and the line. An environment variable has none.
    place: Option<(&'a ConfigFile, usize)>,
}

impl Found<'_> {
    fn is_not(&self, wanted: &str) -> Diagnostic {
        let message = format!("The setting {} must be {wanted}, not '{}'.", self.name, self.text);
        let help =
            self.text.contains('#').then(|| "after a value, only ';' starts a comment".into());
        let span = self.place.and_then(|(file, line)| file.line(line));
        Diagnostic { span, help, ..Diagnostic::new(message) }
    }
}

impl Settings {
    pub fn new(environment: Environment, config_file: Option<&Arc<Source>>) -> Result<Self> {
        let file = config_file.map(ConfigFile::parse).transpose()?;
        let mut settings = Self { environment, file, ..Self::default() };
        if let Some(release) = settings.text(&COMPAT).filter(|text| !text.is_empty()) {
            settings.release = release.parse()?;
        }
        let merges = [("replace", MapMerge::Replace), ("merge", MapMerge::Recursive)];
        settings.map_merge = settings.choice(&HASH_BEHAVIOUR, &merges)?.unwrap_or_default();
        Ok(settings)
    }

    /// Only these environment variables, and no file.
    pub fn from_variables<'a>(
        variables: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self::new(Environment { variables: variables.collect(), ..Environment::default() }, None)
    }

    pub fn with_release(self, release: Release) -> Self {
        Self { release, ..self }
    }

    pub fn text(&self, setting: &Setting) -> Option<String> {
        let found = self.find(setting)?;
        Some(if found.place.is_some() { unquote(found.text) } else { found.text }.to_owned())
    }

    /// What is no boolean counts as false, as in Ansible, but not in silence.
    pub fn flag(&self, setting: &Setting) -> Result<Option<bool>> {
        Ok(self.find(setting).map(|found| {
            pycompat::parse_flag(found.text).unwrap_or_else(|| {
                if !found.text.is_empty() {
                    let mut warning = found.is_not("true or false");
                    warning.message += " It counts as false.";
                    self.warnings.push(warning);
                }
                false
            })
        }))
    }

    pub fn int(&self, setting: &Setting) -> Result<Option<i64>> {
        self.parsed(setting, "an integer", |text| {
            text.strip_suffix(".0").unwrap_or(text).parse().ok()
        })
    }

    pub fn float(&self, setting: &Setting) -> Result<Option<f64>> {
        self.parsed(setting, "a number", |text| text.parse().ok())
    }

    /// One of a fixed set of words.
    pub fn choice<T: Copy>(&self, setting: &Setting, choices: &[(&str, T)]) -> Result<Option<T>> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        self.parsed(setting, &format!("one of {}", words.join(", ")), |text| {
            choices.iter().find(|(word, _)| *word == unquote(text)).map(|(_, choice)| *choice)
        })
    }

    /// Words between commas.
    pub fn list(&self, setting: &Setting) -> Option<Vec<String>> {
        let items = self.find(setting)?.text.split(',').map(|item| unquote(item.trim()));
        Some(items.filter(|item| !item.is_empty()).map(String::from).collect())
    }

    pub fn path(&self, setting: &Setting) -> Option<PathBuf> {
        let found = self.find(setting).filter(|found| !found.text.is_empty())?;
        Some(self.resolve_path(found.text, &found))
    }

    /// A search path: folders between colons.
    pub fn paths(&self, setting: &Setting) -> Option<Vec<PathBuf>> {
        self.paths_between(':', setting)
    }

    pub fn paths_between(&self, separator: char, setting: &Setting) -> Option<Vec<PathBuf>> {
        let found = self.find(setting)?;
        let items = found.text.split(separator).map(str::trim).filter(|item| !item.is_empty());
        Some(items.map(|item| self.resolve_path(item, &found)).collect())
    }

    /// Expands `~` and `$NAME`. A relative path stays relative.
    pub fn expand_path(&self, path: &str) -> PathBuf {
        self.environment.expand_path(path)
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn config_file(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.source.path.as_path())
    }

    pub fn release(&self) -> Release {
        self.release
    }

    pub fn map_merge(&self) -> MapMerge {
        self.map_merge
    }

    /// The run's warnings. They are kept here because settings are the first thing read.
    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    fn find(&self, setting: &Setting) -> Option<Found<'_>> {
        let in_environment = setting.env.iter().rev().find_map(|name| {
            Some(Found { text: self.environment.variable(name)?, name, place: None })
        });
        in_environment.or_else(|| {
            setting.ini.iter().rev().find_map(|(section, name)| {
                let file = self.file.as_ref()?;
                let (text, line) = file.get(section, name)?;
                Some(Found { text, name, place: Some((file, line)) })
            })
        })
    }

    fn parsed<T>(
        &self,
        setting: &Setting,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let found = self.find(setting).filter(|found| !found.text.is_empty());
        found.map(|found| parse(found.text.trim()).ok_or_else(|| found.is_not(wanted))).transpose()
    }

    /// A relative path starts at the file that holds it, or else at the current folder.
    fn resolve_path(&self, text: &str, found: &Found) -> PathBuf {
        let current_dir = &self.environment.current_dir;
        let base =
            found.place.and_then(|(file, _)| file.source.path.parent()).unwrap_or(current_dir);
        let text = text.replace("{{CWD}}", &pycompat::codec::from_os(current_dir));
        normalize(&base.join(self.expand_path(&text)))
    }
}

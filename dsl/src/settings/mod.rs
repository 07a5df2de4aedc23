//! `ansible.cfg` and the environment, which beats it.

mod config_file;
mod environment;
mod releases;
mod setting;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pycompat::path::normalize;

use crate::diagnostic::{Diagnostic, Result, Source, Warnings};
use crate::spelling::unquote;
use crate::value::{MapMerge, Value};
use config_file::ConfigFile;
pub use environment::Environment;
pub use releases::Release;
use setting::{Coverage, Status};
pub use setting::{Kind, Owner, Setting};
pub use table::*;

#[derive(Debug, Default)]
pub struct Settings {
    environment: Environment,
    file: Option<ConfigFile>,
    release: Release,
    map_merge: MapMerge,
    warnings: Warnings,
}

/// `ansible`, or a plugin such as `connection.ssh`, if all of its settings are known.
pub fn owner(name: &str) -> Option<&'static Owner> {
    OWNERS.iter().find(|owner| owner.name == name && owner.coverage == Coverage::Whole)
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
        if let Some(release) = settings.text(&understudy::COMPAT).filter(|text| !text.is_empty()) {
            settings.release = release.parse()?;
        }
        let merges = [("replace", MapMerge::Replace), ("merge", MapMerge::Recursive)];
        settings.map_merge =
            settings.choice(&ansible::DEFAULT_HASH_BEHAVIOUR, &merges)?.unwrap_or_default();
        Ok(settings)
    }

    /// Only these environment variables, and no file.
    pub fn from_variables<'a>(
        variables: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self::new(Environment { variables: variables.collect(), ..Environment::default() }, None)
    }

    /// Whether the settings name the release to follow.
    pub fn names_release(&self) -> bool {
        self.is_set(&understudy::COMPAT)
    }

    pub fn with_release(self, release: Release) -> Self {
        Self { release, ..self }
    }

    pub fn text(&self, setting: &Setting) -> Option<String> {
        let found = self.find(setting)?;
        Some(if found.place.is_some() { unquote(found.text) } else { found.text }.to_owned())
    }

    /// The text, or its default.
    pub fn word(&self, setting: &Setting) -> String {
        let default = || setting.written_default().as_str().map(String::from);
        self.text(setting).or_else(default).unwrap_or_default()
    }

    /// Whether it is written, and not empty.
    pub fn is_set(&self, setting: &Setting) -> bool {
        self.find(setting).is_some_and(|found| !found.text.is_empty())
    }

    /// What is no boolean counts as false, as in Ansible, but not in silence.
    pub fn flag(&self, setting: &Setting) -> Option<bool> {
        let found = self.find(setting)?;
        let flag = pycompat::parse_flag(found.text);
        if flag.is_none() && !found.text.is_empty() {
            let mut warning = found.is_not("true or false");
            warning.message += " It counts as false.";
            self.warnings.push(warning);
        }
        Some(flag == Some(true))
    }

    /// The flag, or its default.
    pub fn is_on(&self, setting: &Setting) -> bool {
        self.flag(setting).unwrap_or(setting.default == "true")
    }

    /// The number, or its default.
    pub fn int(&self, setting: &Setting) -> Result<i64> {
        let parse = |text: &str| text.strip_suffix(".0").unwrap_or(text).parse().ok();
        Ok(self.parsed(setting, "an integer", parse)?.or(parse(setting.default)).unwrap_or(0))
    }

    /// The number, or its default.
    pub fn float(&self, setting: &Setting) -> Result<f64> {
        let parse = |text: &str| text.parse().ok().filter(|number: &f64| !number.is_nan());
        Ok(self.parsed(setting, "a number", parse)?.or(parse(setting.default)).unwrap_or(0.0))
    }

    /// One of a fixed set of words.
    pub fn choice<T: Copy>(&self, setting: &Setting, choices: &[(&str, T)]) -> Result<Option<T>> {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        self.parsed(setting, &format!("one of {}", words.join(", ")), |text| {
            choices.iter().find(|(word, _)| *word == unquote(text)).map(|(_, choice)| *choice)
        })
    }

    /// The words, or their default.
    pub fn list(&self, setting: &Setting) -> Vec<String> {
        let Some(found) = self.find(setting) else {
            return self
                .default_of(setting)
                .as_list()
                .into_iter()
                .flatten()
                .map(Value::to_string)
                .collect();
        };
        let items = found.text.split(',').map(|item| unquote(item.trim()));
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    }

    pub fn path(&self, setting: &Setting) -> Option<PathBuf> {
        let found = self.find(setting).filter(|found| !found.text.is_empty())?;
        Some(self.resolve_path(found.text, &found))
    }

    /// The paths, or their default.
    pub fn paths(&self, setting: &Setting) -> Vec<PathBuf> {
        let Some(found) = self.find(setting) else { return self.default_paths(setting) };
        let separator = if setting.kind == Kind::PathList { ',' } else { ':' };
        let items = found.text.split(separator).map(str::trim).filter(|item| !item.is_empty());
        items.map(|item| self.resolve_path(item, &found)).collect()
    }

    /// What is written, read as its kind says.
    pub fn value(&self, setting: &Setting) -> Result<Option<Value>> {
        Ok(match setting.kind {
            _ if self.find(setting).is_none() => None,
            Kind::Int | Kind::Float if !self.is_set(setting) => None,
            Kind::Flag => self.flag(setting).map(Value::from),
            Kind::Int => Some(self.int(setting)?.into()),
            Kind::Float => Some(self.float(setting)?.into()),
            Kind::Text => self.text(setting).map(Value::from),
            Kind::List => Some(self.list(setting).into_iter().collect()),
            Kind::Path => self.path(setting).map(|path| path.as_path().into()),
            Kind::PathList | Kind::SearchPath => {
                Some(self.paths(setting).iter().map(PathBuf::as_path).collect())
            }
        })
    }

    pub fn default_of(&self, setting: &Setting) -> Value {
        match setting.kind {
            _ if setting.name == ansible::CONFIG_FILE.name => self.config_file().into(),
            Kind::Path => self.default_paths(setting).first().map(PathBuf::as_path).into(),
            Kind::PathList | Kind::SearchPath => {
                self.default_paths(setting).iter().map(PathBuf::as_path).collect()
            }
            _ => setting.written_default(),
        }
    }

    /// In a default, `$ANSIBLE_HOME` stands for that setting.
    fn default_paths(&self, setting: &Setting) -> Vec<PathBuf> {
        let home = &ansible::ANSIBLE_HOME;
        let home = || self.path(home).into_iter().chain(self.default_paths(home)).next();
        let expand = |path: &str| match path.strip_prefix("$ANSIBLE_HOME/") {
            Some(below) => home().unwrap_or_default().join(below),
            None => self.expand_path(path),
        };
        setting.written_default().spread().iter().filter_map(Value::as_str).map(expand).collect()
    }

    /// Fails if a setting that is refused has another value than its default.
    pub(crate) fn check_refused(&self) -> Result<()> {
        let groups = OWNERS.iter().flat_map(|owner| owner.groups);
        let is_refused =
            |status| status == Status::Obsolete && self.release.reads_obsolete_settings;
        for setting in groups.filter(|it| is_refused(it.status)).flat_map(|it| it.settings) {
            let default = self.default_of(setting);
            if let Some(found) = self.find(setting).filter(|found| !found.text.is_empty())
                && self.value(setting)?.is_some_and(|value| value != default)
            {
                return Err(
                    found.is_not(&format!("{default}, the only value that Understudy supports"))
                );
            }
        }
        Ok(())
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

//! Rendering a template file, for the `template` lookup and the `template` action alike.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use dsl::map;
use dsl::settings::ansible;
use dsl::template::{FileOptions, Outside, Recorder, Renderer, Result, Syntax};
use dsl::value::{DateTime, Map, Text, Value};
use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::request::Request;
use super::search::search_path;

const RUN_DATE: &str = "template_run_date";

pub(super) fn template(request: &Request) -> Result<Vec<Value>> {
    let extra = request.option("template_vars");
    let extra = extra.given().map(|_| extra.map()).transpose()?.cloned().unwrap_or_default();
    request.each(|name| {
        let path = &request.find("templates", name)?;
        let syntax = Syntax::from_options(request.options)?;
        let file = TemplateFile { name, path, destination: None, syntax };
        match file.render_with(request.renderer, &extra)? {
            Value::Str(text) if !request.flag_or("convert_data", true) => {
                Ok(text.verbatim().into())
            }
            rendered => Ok(request.renderer.read_back(rendered)),
        }
    })
}

pub struct TemplateFile<'a> {
    /// As the user wrote it.
    pub name: &'a str,
    /// Where [`find_file`](super::find_file) found it.
    pub path: &'a Path,
    /// The action's `dest`.
    pub destination: Option<&'a str>,
    pub syntax: Syntax,
}

impl TemplateFile<'_> {
    /// Renders the file with `ansible_managed` and the `template_*` variables.
    pub fn render(self, renderer: &Renderer) -> Result<Value> {
        self.render_with(renderer, &Map::default())
    }

    fn render_with(self, renderer: &Renderer, extra: &Map) -> Result<Value> {
        let mut variables = self.variables(renderer)?;
        variables.extend(extra.clone());
        let options = FileOptions { search_path: self.include_path(renderer), syntax: self.syntax };
        let recorder = Recorder::new();
        let rendered =
            recorder.during(|| renderer.with(variables).render_file(self.path, &options));
        if recorder.reads().variables.iter().any(|(_, name)| name.as_str() == RUN_DATE) {
            Recorder::note_outside(Outside::Clock);
        }
        rendered
    }

    /// The lookup looks beside the template first, and the action last.
    fn include_path(&self, renderer: &Renderer) -> Vec<PathBuf> {
        let with_subfolder = |folder: PathBuf| [folder.join("templates"), folder];
        let beside = self.path.parent().map(Path::to_owned);
        let (first, last) =
            if self.destination.is_some() { (None, beside) } else { (beside, None) };
        let others = search_path(renderer).into_iter().chain(last).flat_map(with_subfolder);
        first.into_iter().chain(others).unique().collect()
    }

    fn variables(&self, renderer: &Renderer) -> Result<Map> {
        let metadata = std::fs::metadata(self.path)
            .map_err(|cause| format!("Cannot read '{}': {cause}", self.path.display()))?;
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        let modified = modified.unwrap_or(Timestamp::UNIX_EPOCH);
        let mut variables = map! {
            "template_host" => &*rustix::system::uname().nodename().to_string_lossy(),
            "template_path" => self.name,
            "template_mtime" => local_time(modified),
            "template_uid" => owner(metadata.uid()),
            RUN_DATE => local_time(Timestamp::now()),
            "template_destpath" => self.destination,
            "template_fullpath" => &*renderer.settings().environment().absolute(self.path),
        };
        let is_users_own = renderer.release().managed_notice_is_variable
            && renderer.written("ansible_managed").is_some();
        if !is_users_own {
            variables.insert("ansible_managed".into(), managed_notice(renderer, modified));
        }
        Ok(variables)
    }
}

fn local_time(moment: Timestamp) -> Value {
    let civil = TimeZone::system().to_datetime(moment);
    Value::DateTime(Arc::new(DateTime { civil, offset: None }))
}

/// The user's name, or else the number. Every host asks about the same few files.
fn owner(uid: u32) -> Value {
    static OWNERS: LazyLock<Mutex<HashMap<u32, Value>>> = LazyLock::new(Mutex::default);
    let look_up = || machine::accounts::user_by_id(uid).map_or(uid.into(), |user| user.name.into());
    engine_core::lock(&OWNERS).entry(uid).or_insert_with(look_up).clone()
}

/// The setting has fields in braces, which it doubles to keep them, and `strftime` codes. What
/// results is a template, so a field becomes a variable: a file's name must not become code.
fn managed_notice(renderer: &Renderer, modified: Timestamp) -> Value {
    const FIELDS: [(&str, &str); 5] = [
        ("{{", "{"),
        ("}}", "}"),
        ("{file}", "{{ template_path }}"),
        ("{host}", "{{ template_host }}"),
        ("{uid}", "{{ template_uid }}"),
    ];
    let Some(format) = renderer.settings().text(&ansible::DEFAULT_MANAGED_STR) else {
        return "Ansible managed".into();
    };
    let (mut notice, mut rest) = (String::new(), format.as_str());
    while !rest.is_empty() {
        let character = &rest[..rest.ceil_char_boundary(1)];
        let field = FIELDS.into_iter().find(|(field, _)| rest.starts_with(field));
        let (written, meant) = field.unwrap_or((character, character));
        notice += meant;
        rest = &rest[written.len()..];
    }
    let time = modified.to_zoned_datetime(TimeZone::system());
    Text::trusted(pycompat::time::strftime(&notice, &time)).into()
}

//! The `first_found` lookup.

use dsl::template::{Result, limits};
use dsl::value::{Map, Value};

use super::find_file;
use super::request::Request;

/// The option of a loop, or else the variable, that names the subfolder which suits the task.
pub const SUBFOLDER: &str = "_subdir";

pub fn first_found(request: &Request) -> Result<Vec<Value>> {
    let mut search = Search { options: request.options, names: Vec::new() };
    match request.terms {
        [] => search.add_files(request.options.get("files").map(Value::present).transpose()?)?,
        terms => search.add_terms(terms)?,
    }
    let first_in = |subfolder: &str| {
        search.names.iter().find_map(|name| find_file(request.renderer, subfolder, name).ok())
    };
    let skips = request.with_options(search.options).flag_or("skip", false);
    let release = request.renderer.release();
    let suited = release.first_found_follows_task.then(|| request.renderer.written(SUBFOLDER));
    let usual = match &suited {
        Some(subfolder) => subfolder.as_ref().and_then(Value::as_str).unwrap_or("files"),
        None if release.first_found_starts_in_files => "files",
        None => "",
    };
    let found = match request.option(SUBFOLDER).str_or(usual)? {
        // Outside a loop 2.19 no longer looks in `files`. Where it would fail for that, we do.
        "" if !skips => first_in("").or_else(|| first_in("files")),
        subfolder => first_in(subfolder),
    };
    match found {
        Some(path) => Ok(vec![pycompat::path::normalize(&path).as_path().into()]),
        None if skips => Ok(Vec::new()),
        None => Err("No file was found when using first_found.".into()),
    }
}

struct Search<'a> {
    /// A term that is a map replaces these, for itself and for the terms after it.
    options: &'a Map,
    names: Vec<String>,
}

impl<'a> Search<'a> {
    fn add_terms(&mut self, terms: &'a [Value]) -> Result<()> {
        for term in terms.iter().filter(|term| !term.is_undefined()) {
            match term.present()? {
                Value::Str(_) => self.add_files(Some(term))?,
                Value::List(inner) | Value::Tuple(inner) => self.add_terms(inner)?,
                Value::Map(options) => {
                    self.options = options;
                    self.add_files(options.get("files"))?;
                }
                other => {
                    let cause = "Invalid term supplied. A string, dict or list is required";
                    return Err(format!("{cause}, not '{}'.", other.type_name()).into());
                }
            }
        }
        Ok(())
    }

    fn add_files(&mut self, files: Option<&Value>) -> Result<()> {
        let files = pieces(files, &[',', ';'])?;
        let mut folders = pieces(self.options.get("paths"), &[',', ':', ';'])?;
        if folders.is_empty() {
            folders.push("");
        }
        limits::check_items(self.names.len() + folders.len().saturating_mul(files.len()))?;
        let paths = itertools::iproduct!(folders, files);
        self.names.extend(paths.map(|(folder, file)| pycompat::path::join([folder, file])));
        Ok(())
    }
}

/// The names in a string or a list, without those that are undefined.
fn pieces<'a>(names: Option<&'a Value>, separators: &[char]) -> Result<Vec<&'a str>> {
    let mut all = Vec::new();
    let names = names.filter(|names| !names.is_null()).map(Value::spread).unwrap_or_default();
    for name in names.iter().filter(|name| !name.is_undefined()) {
        match name.present()? {
            Value::Str(text) => all.extend(text.split(separators).map(str::trim)),
            Value::List(_) => all.extend(pieces(Some(name), separators)?),
            other => return Err(format!("a path is a string, not '{}'", other.type_name()).into()),
        }
    }
    Ok(all)
}

//! `include_vars`.

use std::path::{Path, PathBuf};

use dsl::diagnostic::{Diagnostic, Secrecy};
use dsl::map;
use dsl::parser::key_value::FREE_FORM;
use dsl::template::Recorder;
use dsl::value::{ListMerge, Map, MapMerge, Value, merge};
use dsl::variables::Provenance;
use engine_core::{Effect, Fault, Result};
use pycompat::path::normalize;
use pycompat::regex::Regex;
use walkdir::WalkDir;
use wire::{arguments, choices};

use super::variables::warn_of_reserved_names;
use crate::step::Step;

const FOLDER_OPTIONS: &[&str] =
    &["dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"];

const OTHER_OPTIONS: &[&str] = &["file", FREE_FORM, "name", "hash_behaviour"];

choices! {
    enum HashBehaviour { Replace = "replace", Merge = "merge" }
}

arguments! {
    struct Options {
        file | _raw_params: Option<String>,
        dir: Option<PathBuf>,
        name: Option<String>,
        hash_behaviour: Option<HashBehaviour>,
        depth: u16 = 0,
        files_matching: Option<String>,
        ignore_files: Option<Vec<String>>,
        extensions: Vec<String> = ["yaml", "yml", "json"],
        ignore_unknown_extensions: bool = false,
    }
}

pub fn run(step: &Step) -> Result<Map> {
    let has = |names: &[&str]| names.iter().any(|name| step.args.contains_key(*name));
    if has(FOLDER_OPTIONS) && has(&["file", FREE_FORM]) {
        return Err(Fault::broken(
            "You are mixing file only and dir only arguments, these are incompatible",
        ));
    }
    check_options(step)?;
    load(step, &step.parse_args()?).map_err(|fault| match fault {
        Fault::Failed { message, .. } => Fault::failed(&message)
            .with("message", message)
            .with("ansible_facts", Map::default())
            .with("ansible_included_var_files", Vec::new()),
        other => other,
    })
}

/// Stricter than for a module, where a number passes for a list of one.
fn check_options(step: &Step) -> Result<()> {
    for (name, value) in &step.args {
        let name = name.to_string();
        if ![FOLDER_OPTIONS, OTHER_OPTIONS].concat().contains(&name.as_str()) {
            return Err(Fault::broken(format!("{name} is not a valid option in include_vars")));
        }
        let takes_list = matches!(name.as_str(), "extensions" | "ignore_files");
        if takes_list && !matches!(value, Value::List(_) | Value::Str(_) | Value::Null) {
            return Err(Fault::broken(format!("The '{name}' option must be a list.")));
        }
    }
    Ok(())
}

fn load(step: &Step, options: &Options) -> Result<Map> {
    let files = match (options.dir.as_ref().filter(|it| it.as_os_str() != ""), &options.file) {
        (Some(folder), _) => files_in(&locate_folder(step, folder)?, options)?,
        (None, Some(name)) => vec![step.find_file("vars", name.trim_end_matches('\n'))?],
        (None, None) => return Err(Fault::failed("Could not find file: name one, or give 'dir'")),
    };
    let mut variables = Map::default();
    for file in &files {
        let unreadable = |mistake: Diagnostic| Fault::failed(mistake.to_string());
        if step.loader().text(file).map_err(unreadable)?.secrecy == Secrecy::Secret {
            step.conceal_result();
        }
        let read = step.loader().variables(file).map_err(unreadable)?;
        merge(&mut variables, &read, step.settings().map_merge(), ListMerge::Replace);
    }
    if let Some(name) = options.name.as_ref().filter(|name| !name.is_empty()) {
        variables = map! { name.as_str() => variables };
    }
    if options.hash_behaviour == Some(HashBehaviour::Merge) {
        variables = merged_with_current(step, &variables);
    }
    warn_of_reserved_names(step, &variables);
    step.effect(Effect::Variables(Provenance::IncludeVars, variables.clone()));
    let files: Value = files.iter().map(PathBuf::as_path).collect();
    Ok(map! { "ansible_included_var_files" => files, "ansible_facts" => variables })
}

/// Neither side is rendered, so a template in either still sees what later tasks set.
fn merged_with_current(step: &Step, variables: &Map) -> Map {
    let current = |name: &Value| Some((name.clone(), step.renderer.written(name.as_str()?)?));
    let mut merged: Map = variables.keys().filter_map(current).collect();
    merge(&mut merged, variables, MapMerge::Recursive, ListMerge::Replace);
    merged
}

fn locate_folder(step: &Step, folder: &Path) -> Result<PathBuf> {
    let base = match &step.task.scope.role {
        Some(role) if folder.starts_with("vars") => role.path.clone(),
        Some(role) => role.path.join("vars"),
        None => step.task.span.source.path.parent().unwrap_or(&step.play.folder).into(),
    };
    let path = normalize(&base.join(folder));
    match (path.exists(), path.is_dir()) {
        (false, _) => Err(Fault::failed(format!("{} directory does not exist", path.display()))),
        (true, false) => Err(Fault::failed(format!("{} is not a directory", path.display()))),
        (true, true) => Ok(path),
    }
}

/// The folders in the order of their paths as text, and each one's files by name.
fn files_in(folder: &Path, options: &Options) -> Result<Vec<PathBuf>> {
    let compile = |pattern: String| {
        Regex::new(&pattern).map_err(|error| {
            Fault::failed(format!("Invalid regular expression: {pattern}: {error}"))
        })
    };
    let wanted = options.files_matching.clone().map(compile).transpose()?;
    let ignored =
        options.ignore_files.iter().flatten().flat_map(|patterns| patterns.split_whitespace());
    let ignored =
        ignored.map(|pattern| compile(format!("{pattern}$"))).collect::<Result<Vec<_>>>()?;
    let depth = if options.depth == 0 { usize::MAX } else { options.depth.into() };
    let walk = WalkDir::new(folder).follow_links(true).max_depth(depth);

    let mut files = Vec::new();
    for entry in walk.sort_by_file_name() {
        let entry = entry.map_err(|error| Fault::failed(error.to_string()))?;
        Recorder::note_file(entry.path());
        let name = pycompat::codec::from_os(entry.file_name());
        let matches =
            |pattern: &Regex| pattern.is_match(&name).map_err(|it| Fault::failed(it.to_string()));
        if entry.file_type().is_dir()
            || !wanted.as_ref().map_or(Ok(true), matches)?
            || ignored.iter().map(matches).collect::<Result<Vec<_>>>()?.contains(&true)
        {
            continue;
        }
        if options
            .extensions
            .iter()
            .any(|known| entry.path().extension().unwrap_or_default() == known.as_str())
        {
            files.push(entry.into_path());
        } else if !options.ignore_unknown_extensions {
            let (path, known) = (entry.path().display(), options.extensions.join(", "));
            return Err(Fault::failed(format!("{path} does not have a valid extension: {known}")));
        }
    }
    files.sort_by_cached_key(|file| file.parent().map(|folder| folder.as_os_str().to_owned()));
    Ok(files)
}

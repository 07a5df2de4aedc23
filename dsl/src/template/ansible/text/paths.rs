//! Paths as text, for POSIX and for Windows.

use itertools::Itertools;
use pycompat::{codec, path};

use crate::template::python::tuple;
use crate::template::{Call, Function, Recorder, Result};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("basename", |call| Ok(path::split(input(call)?).1.into())),
    Function::new("commonpath", commonpath),
    Function::new("dirname", |call| Ok(path::split(input(call)?).0.into())),
    Function::new("expanduser", expanduser),
    Function::new("expandvars", expandvars),
    Function::new("normpath", |call| Ok(path::normpath(input(call)?).into())),
    Function::new("path_join", path_join),
    Function::new("relpath", relpath),
    Function::new("splitext", |call| Ok(pair(path::splitext(input(call)?)))),
    Function::new("win_basename", |call| Ok(windows_split(input(call)?).1.into())),
    Function::new("win_dirname", |call| Ok(windows_split(input(call)?).0.into())),
    Function::new("win_splitdrive", |call| Ok(pair(split_drive(input(call)?)))),
];

pub const TESTS: &[Function] =
    &[Function::new("abs", is_absolute), Function::new("is_abs", is_absolute)];

const WINDOWS_SEPARATORS: [char; 2] = ['\\', '/'];

fn input<'a>(call: &Call<'a>) -> Result<&'a str> {
    call.arguments([])?;
    call.subject().str()
}

fn pair((first, second): (&str, &str)) -> Value {
    tuple([first, second])
}

fn is_absolute(call: &Call) -> Result<Value> {
    Ok(input(call)?.starts_with('/').into())
}

fn expanduser(call: &Call) -> Result<Value> {
    let text = input(call)?;
    let (home, below) = text.split_at(text.find('/').unwrap_or(text.len()));
    if !home.starts_with('~') || home.contains('$') {
        return Ok(call.input.clone());
    }
    let home = call.renderer.settings().expand_path(home);
    let expanded = codec::from_os(home).trim_end_matches('/').to_owned() + below;
    Ok(if expanded.is_empty() { "/".into() } else { expanded.into() })
}

fn expandvars(call: &Call) -> Result<Value> {
    let environment = call.renderer.settings().environment();
    let variable = |name: &str| {
        Recorder::note_environment(name);
        environment.variable(name).map(Into::into)
    };
    Ok(path::expandvars(input(call)?, variable).into())
}

/// The strings of a list that is not empty.
fn several<'a>(call: &Call<'a>, complaint: &str) -> Result<Vec<&'a str>> {
    call.arguments([])?;
    let items = call.input.as_list();
    let items =
        items.ok_or_else(|| format!("{complaint}, got {} instead.", call.input.type_name()))?;
    let paths: Option<Vec<_>> = items.iter().map(Value::as_str).collect();
    Ok(paths.filter(|paths| !paths.is_empty()).ok_or("the list must be of one or more strings")?)
}

fn path_join(call: &Call) -> Result<Value> {
    if call.input.as_str().is_some() {
        return Ok(input(call)?.into());
    }
    Ok(path::join(several(call, "|path_join expects string or sequence")?).into())
}

fn commonpath(call: &Call) -> Result<Value> {
    let paths = several(call, "|commonpath expects sequence")?;
    let absolute = paths.iter().map(|path| path.starts_with('/')).all_equal_value();
    let root =
        if absolute.map_err(|_| "Can't mix absolute and relative paths")? { "/" } else { "" };
    let shared = paths
        .iter()
        .map(|path| path::components(path).collect_vec())
        .reduce(|a, b| a.into_iter().zip(b).map_while(|(a, b)| (a == b).then_some(a)).collect());
    Ok(format!("{root}{}", shared.unwrap_or_default().join("/")).into())
}

fn relpath(call: &Call) -> Result<Value> {
    let [start] = call.arguments(["start"])?;
    let environment = call.renderer.settings().environment();
    let absolute = |text: &str| codec::from_os(environment.absolute(&codec::to_path(text)));
    match call.subject().str()? {
        "" => Err("no path specified".into()),
        target => Ok(path::relpath(&absolute(target), &absolute(start.str_or(".")?)).into()),
    }
}

/// A drive is a letter and a colon, or a server and a share.
fn split_drive(text: &str) -> (&str, &str) {
    let uniform = text.replace('/', "\\");
    if !uniform.starts_with(r"\\") {
        let colon = text.char_indices().nth(1).filter(|&(_, second)| second == ':');
        return text.split_at(colon.map_or(0, |(index, _)| index + 1));
    }
    let is_long = uniform.get(..8).is_some_and(|start| start.eq_ignore_ascii_case(r"\\?\UNC\"));
    let after_share = uniform.match_indices('\\').nth(if is_long { 5 } else { 3 });
    text.split_at(after_share.map_or(text.len(), |(index, _)| index))
}

fn windows_split(text: &str) -> (&str, &str) {
    let (drive, rest) = split_drive(text);
    let (folder, name) = path::split_at_last(rest, &WINDOWS_SEPARATORS);
    (&text[..drive.len() + folder.len()], name)
}

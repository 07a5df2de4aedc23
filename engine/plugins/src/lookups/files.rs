//! The lookups `file`, `unvault` and `fileglob`.

use std::path::PathBuf;
use std::sync::Arc;

use dsl::diagnostic::Source;
use dsl::template::Result;
use dsl::value::Value;
use pycompat::codec::{self, Codec};
use pycompat::text::is_space;

use super::find_file;
use super::paths::files_matching;
use super::request::Request;
use super::search::search_path;

pub fn file(request: &Request) -> Result<Vec<Value>> {
    request.each(|name| {
        let content = codec::from_bytes(&read(request, name)?);
        let mut content = content.as_str();
        if request.flag_or("lstrip", false) {
            content = content.trim_start_matches(is_space);
        }
        if request.flag_or("rstrip", true) {
            content = content.trim_end_matches(is_space);
        }
        Ok(content.into())
    })
}

pub fn unvault(request: &Request) -> Result<Vec<Value>> {
    request.each(|name| {
        let content = codec::from_bytes(&read(request, name)?);
        dsl::secrets::register(&content);
        Ok(content.into())
    })
}

fn read(request: &Request, name: &str) -> Result<Vec<u8>> {
    Ok(request.renderer.loader().bytes(&request.find("files", name)?)?)
}

/// The text of a file that is to be parsed, in the encoding that the request names.
pub fn document(request: &Request, name: &str) -> Result<Arc<Source>> {
    let (loader, path) = (request.renderer.loader(), request.find("files", name)?);
    let codec = Codec::named(&request.text_or("encoding", "utf-8")?)?;
    if codec == Codec::Utf8 {
        return Ok(loader.document(&path)?);
    }
    let (text, secrecy) = (codec.decode(&loader.bytes(&path)?), loader.text(&path)?.secrecy);
    let text = text.map_err(|cause| format!("Cannot read '{}': {cause}", path.display()))?;
    Ok(Source::new(path, text, secrecy))
}

/// Of the folders that a pattern may mean, only the first with a match counts.
pub fn fileglob(request: &Request) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for term in request.texts()? {
        let (folder, pattern) = pycompat::path::split(term);
        let matches = |folder: PathBuf| {
            let names = files_matching(pattern, &folder);
            let path = |name: &String| folder.join(codec::to_path(name)).as_path().into();
            let paths: Vec<Value> = names.iter().map(path).collect();
            (!paths.is_empty()).then_some(paths)
        };
        found.extend(folders(request, folder).into_iter().find_map(matches).unwrap_or_default());
    }
    Ok(found)
}

fn folders(request: &Request, named: &str) -> Vec<PathBuf> {
    if named.is_empty() {
        let both = |folder: PathBuf| [folder.join("files"), folder];
        return search_path(request.renderer).into_iter().flat_map(both).collect();
    }
    let folder = find_file(request.renderer, "files", named).ok();
    if folder.is_none() {
        request.renderer.warn(format!("Unable to find '{named}' in expected paths"));
    }
    folder.into_iter().collect()
}

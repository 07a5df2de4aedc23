//! The parts of `os.path` that work on text alone.

use std::path::{Component, Path, PathBuf};

/// The directory and the last component. A trailing slash leaves the component empty.
pub fn split(path: &str) -> (&str, &str) {
    split_at_last(path, &['/'])
}

/// [`split`] with any of these separators.
pub fn split_at_last<'a>(path: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let (head, tail) = path.split_at(path.rfind(separators).map_or(0, |index| index + 1));
    match head.trim_end_matches(separators) {
        "" => (head, tail),
        trimmed => (trimmed, tail),
    }
}

/// Leading dots start no extension.
pub fn splitext(path: &str) -> (&str, &str) {
    let name = split(path).1.trim_start_matches('.');
    path.split_at(path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot))
}

/// An absolute part discards all before it.
pub fn join<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for part in parts {
        if part.starts_with('/') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with('/') {
            path.push('/');
        }
        path += part;
    }
    path
}

/// The components that name something: neither empty nor `.`.
pub fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

pub fn normpath(path: &str) -> String {
    // POSIX leaves the meaning of exactly two leading slashes open, so they are kept.
    let root = match path.len() - path.trim_start_matches('/').len() {
        0 => "",
        2 => "//",
        _ => "/",
    };
    let mut parts = Vec::new();
    for part in components(path) {
        match (part, parts.last()) {
            ("..", None) if !root.is_empty() => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    if root.is_empty() && parts.is_empty() {
        ".".into()
    } else {
        root.to_owned() + &parts.join("/")
    }
}

/// [`normpath`] for a `Path`: drops `.` and resolves `..`, without a look at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

/// Both paths must be absolute.
pub fn relpath(path: &str, start: &str) -> String {
    let (path, start) = (normpath(path), normpath(start));
    let shared = components(&path).zip(components(&start)).take_while(|(a, b)| a == b).count();
    let up = components(&start).skip(shared).map(|_| "..");
    normpath(&join(up.chain(components(&path).skip(shared))))
}

/// Replaces `$NAME` and `${NAME}`. Those that `variable` does not know stay as they are.
pub fn expandvars(text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        let word = after.find(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (name, tail) = braced.unwrap_or_else(|| after.split_at(word.unwrap_or(after.len())));
        out += before;
        out += variable(name).as_deref().unwrap_or(&rest[before.len()..rest.len() - tail.len()]);
        rest = tail;
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use super::{expandvars, normpath, relpath, split, splitext};

    #[test]
    fn takes_paths_apart() {
        assert_eq!(["/a//b", "//a", "a/"].map(split), [("/a", "b"), ("//", "a"), ("a", "")]);
        assert_eq!(["a.b.c", "d.e/.f"].map(splitext), [("a.b", ".c"), ("d.e/.f", "")]);
        assert_eq!(["/../a/./b/..", "../../a", "a/.."].map(normpath), ["/a", "../../a", "."]);
        assert_eq!(relpath("/a/b/c", "/a/d"), "../b/c");
    }

    #[test]
    fn expands_known_variables() {
        let variable = |name: &str| (name == "A").then(|| "$A".to_string());
        assert_eq!(expandvars("$A/${A}b $AB ${B} $ ${", variable), "$A/$Ab $AB ${B} $ ${");
    }
}

//! Cargo keeps the crates in layers. This does the same for the folders inside each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A render recurses through the files of this folder, so only direct imports count there.
const EVALUATOR: &str = "dsl/src/template";

/// A module or an item, spelled as a path from the root: `dsl/src/value/Text`.
type Place = String;

#[test]
fn no_two_folders_import_each_other() {
    let is_folder = |place: &str| Path::new(place).is_dir();
    let mut imports: BTreeSet<_> = crates().iter().flat_map(|name| imports(name)).collect();
    imports.retain(|(from, _)| is_folder(from) || parent(from) != EVALUATOR);
    for (from, to) in imports.iter().filter(|(from, _)| is_folder(from)) {
        let mut chains = vec![vec![from, to]];
        let mut seen = BTreeSet::from([(to, false)]);
        while let Some(chain) = chains.pop() {
            let has_other_folder = chain.iter().any(|place| *place != from && is_folder(place));
            for (_, next) in imports.iter().filter(|(user, _)| chain.ends_with(&[user])) {
                assert!(next != from || !has_other_folder, "a cycle: {chain:#?}");
                if next != from && seen.insert((next, has_other_folder)) {
                    chains.push([&chain[..], &[next]].concat());
                }
            }
        }
    }
}

#[test]
fn each_part_of_the_language_uses_only_those_before_it() {
    const ORDER: &str = "guess spelling source value secrets vault diagnostic settings yaml loader template \
                         inventory model variables parser";
    let rank = |place: &str| ORDER.split(' ').position(|name| place == format!("dsl/src/{name}"));
    for (from, to) in imports("dsl").iter().filter(|(from, _)| parent(from) == "dsl/src") {
        assert!(rank(to).is_some() && rank(to) < rank(from), "{from} imports {to}");
    }
}

#[test]
fn minijinja_stays_in_one_folder() {
    for (module, paths) in modules("dsl/src") {
        let uses_it = paths.iter().any(|path| path.starts_with("minijinja::"));
        assert!(!uses_it || module.starts_with("dsl/src/template/compile"), "{module}");
    }
}

fn crates() -> Vec<String> {
    let within = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = within("engine").chain(within("modules"));
    let members = folders.filter(|folder| folder.join("Cargo.toml").exists());
    let members = members.map(|folder| folder.display().to_string());
    members.chain([".", "dsl", "engine", "pycompat"].map(String::from)).collect()
}

/// Which files and folders use which others beside them.
fn imports(name: &str) -> BTreeSet<(Place, Place)> {
    let root = format!("{name}/src");
    let modules = modules(&root);
    let resolve = |module: &str, path: &str| {
        path.split("::").fold(module.to_owned(), |place, step| match step {
            "crate" => root.clone(),
            "super" => parent(&place).into(),
            "self" => place,
            _ => format!("{place}/{step}"),
        })
    };
    let used = modules.iter().flat_map(|(module, paths)| paths.iter().map(move |it| (module, it)));
    let used: Vec<_> = used.map(|(module, path)| (module, resolve(module, path))).collect();
    // A folder may pass on an item from a file or a folder within it.
    let passed_on: BTreeMap<_, _> = (used.iter())
        .filter(|(folder, item)| modules.contains_key(parent(item)) && item.starts_with(*folder))
        .map(|(folder, item)| (format!("{folder}{}", &item[parent(item).len()..]), item))
        .filter(|(alias, _)| !modules.contains_key(alias))
        .collect();
    let siblings = |(from, to): &(&Place, Place)| {
        let to = passed_on.get(to).copied().unwrap_or(to);
        let depth = from.split('/').zip(to.split('/')).position(|(a, b)| a != b)?;
        let cut = |place: &str| place.split('/').take(depth + 1).collect::<Vec<_>>().join("/");
        modules.contains_key(&cut(to)).then(|| (cut(from), cut(to)))
    };
    used.iter().filter_map(siblings).collect()
}

/// Each module below `folder` that is no test, with the paths that it names.
fn modules(folder: &str) -> BTreeMap<Place, Vec<String>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path().to_str().unwrap().to_owned();
        let module = match path.strip_suffix(".rs") {
            _ if path.ends_with("/tests") || path.ends_with("/tests.rs") => continue,
            Some(file) if ["/mod", "/lib", "/main"].iter().any(|it| file.ends_with(it)) => folder,
            Some(file) => file,
            None if Path::new(&path).is_dir() => {
                found.extend(modules(&path));
                continue;
            }
            None => continue,
        };
        found.insert(module.into(), paths(&fs::read_to_string(&path).unwrap()));
    }
    found
}

/// `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(source: &str) -> Vec<String> {
    let lines = source.lines().take_while(|line| *line != "mod tests {");
    let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>();
    let (mut found, mut open) = (Vec::new(), Vec::new());
    let ends_path = |next: char| !next.is_alphanumeric() && !"_:".contains(next);
    for piece in code.join("\n").split_inclusive(ends_path) {
        let path = piece.trim_end_matches(ends_path);
        if piece.ends_with("::{") {
            open.push(path.to_owned());
        } else if path.contains("::") || !path.is_empty() && !open.is_empty() {
            found.push(open.concat() + path);
        }
        if piece.ends_with('}') {
            open.pop();
        }
    }
    found
}

fn parent(place: &str) -> &str {
    place.rsplit_once('/').map_or("", |(parent, _)| parent)
}

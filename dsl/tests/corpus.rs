//! Compares our templates with what ansible-core gave for the cases in `corpus/`.
//!
//! `CORPUS=topic cargo test -p understudy-dsl --test corpus` runs one topic.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use understudy_dsl::loader::{Loader, MemoryFiles};
use understudy_dsl::map;
use understudy_dsl::settings::{Release, Settings};
use understudy_dsl::template::{self, ErrorKind, FileOptions, Plugins, Renderer, Templates};
use understudy_dsl::value::{Map, Text, Value};
use understudy_dsl::vault::{IdMatch, Secret, Vault};

/// One line of a `.jsonl` file.
#[derive(Deserialize)]
struct Record {
    #[serde(flatten)]
    case: Case,
    /// Python's `repr` of the result.
    value: Option<String>,
    error: Option<String>,
    message: Option<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Case {
    Expression(String),
    Condition(String),
    Template(String),
    File(String),
}

impl Case {
    fn source(&self) -> &str {
        let (Self::Expression(text)
        | Self::Condition(text)
        | Self::Template(text)
        | Self::File(text)) = self;
        text
    }
}

/// The lookups `list` and `items`, which need no files. The real ones belong to the engine.
struct Lookups;

impl Plugins for Lookups {
    fn lookup(
        &self,
        name: &str,
        terms: &[Value],
        _: &Map,
        _: &Renderer,
    ) -> template::Result<Vec<Value>> {
        let spread = |term: &Value| term.as_list().map_or(vec![term.clone()], <[Value]>::to_vec);
        match name {
            "list" => Ok(terms.to_vec()),
            "items" => Ok(terms.iter().flat_map(spread).collect()),
            "file" => Err("there is no such file".into()),
            _ => Err(template::Error::unknown_lookup(name)),
        }
    }
}

struct Topic {
    source: Value,
    files: Arc<MemoryFiles>,
    renderer: Renderer,
}

impl Topic {
    fn load(path: &Path, release: Release) -> Self {
        let files = Arc::new(MemoryFiles::new([("/topic.yml", fs::read(path).unwrap())]));
        let as_recorded = [("ANSIBLE_ALLOW_BROKEN_CONDITIONALS", "true")];
        let settings =
            Arc::new(Settings::from_variables(as_recorded).unwrap().with_release(release));
        let vault =
            Arc::new(Vault::new(vec![Secret::new("default", "corpus")], IdMatch::default()));
        let loader = Arc::new(Loader::new(files.clone(), settings, vault));
        let source = loader.yaml(Path::new("/topic.yml")).unwrap().to_value();
        let section = |name| source.get(name).and_then(Value::as_map).cloned().unwrap_or_default();
        for (name, text) in section("includes") {
            files.write(format!("/templates/{name}"), text.to_string());
        }
        let templates = Templates::new(loader, Arc::new(Lookups));
        let renderer = Renderer::new(templates, Arc::new(section("vars")))
            .with(map! { "ansible_search_path" => Value::from_iter(["/templates"]) });
        Self { source, files, renderer }
    }

    fn cases(&self) -> Vec<Case> {
        let section = |name, case: fn(String) -> Case| match self.source.get(name) {
            Some(Value::List(items)) => items.iter().map(Value::to_string).map(case).collect(),
            Some(Value::Str(text)) => (text.lines().map(str::to_owned))
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(case)
                .collect(),
            _ => Vec::new(),
        };
        let sections = [
            section("expressions", Case::Expression),
            section("conditions", Case::Condition),
            section("templates", Case::Template),
            section("files", Case::File),
        ];
        sections.into_iter().flatten().collect()
    }

    fn evaluate(&self, case: &Case, number: usize) -> template::Result<Value> {
        let trusted = |text: &str| Value::from(Text::trusted(text));
        match case {
            Case::Expression(text) => self.renderer.render(&trusted(&format!("{{{{ {text} }}}}"))),
            Case::Condition(text) => self.renderer.condition(&trusted(text)).map(Value::from),
            Case::Template(text) => self.renderer.render(&trusted(text)),
            Case::File(text) => {
                let path = PathBuf::from(format!("/templates/case{number}.j2"));
                self.files.write(&path, text.as_str());
                let search_path = vec!["/templates".into()];
                let options = FileOptions { search_path, ..Default::default() };
                Ok(self.renderer.read_back(self.renderer.render_file(&path, &options)?))
            }
        }
    }
}

fn agrees(record: &Record, outcome: &template::Result<Value>) -> bool {
    match outcome {
        Ok(value) => record.value == Some(value.repr().to_string()),
        Err(error) => {
            let kind = if error.kind == ErrorKind::Undefined { "undefined" } else { "other" };
            record.error.as_deref() == Some(kind)
                && record.message.iter().all(|message| error.message.contains(message))
        }
    }
}

/// A description of each case of the topic on which we differ.
fn differences(path: &Path, release: Release) -> Vec<String> {
    let topic = Topic::load(path, release);
    let recorded = fs::read_to_string(path.with_extension("jsonl")).unwrap();
    let records: Vec<Record> =
        recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let is_current = topic.cases().iter().eq(records.iter().map(|record| &record.case));
    assert!(is_current, "{} changed: run corpus/record.py", path.display());

    let describe = |(number, record): (usize, &Record)| {
        let outcome = topic.evaluate(&record.case, number);
        let theirs = [&record.value, &record.error, &record.message].into_iter().flatten();
        let theirs = theirs.map(String::as_str).collect::<Vec<_>>().join(": ");
        let ours = match &outcome {
            Ok(value) => value.repr().to_string(),
            Err(error) => format!("{:?}: {error}", error.kind),
        };
        let case = &record.case;
        let intended = topic.source.get("differences").and_then(|all| all.get(case.source()));
        let is_right = match intended {
            Some(intended) => ours.starts_with(&intended.to_string()) && !agrees(record, &outcome),
            None => agrees(record, &outcome),
        };
        (!is_right).then(|| format!("{case:?}\n  theirs {theirs}\n  ours   {ours}"))
    };
    records.iter().enumerate().filter_map(describe).collect()
}

fn check(version: &str) {
    let release = version.parse().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus").join(version);
    let only = std::env::var_os("CORPUS");
    let by_topic: BTreeMap<PathBuf, Vec<String>> = (fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "yml"))
        .filter(|path| only.is_none() || path.file_stem() == only.as_deref())
        .map(|path| (path.clone(), differences(&path, release)))
        .collect();
    assert!(only.is_some() || !by_topic.is_empty(), "no cases for {version}");
    let all: Vec<String> = by_topic.into_values().flatten().collect();
    assert!(all.is_empty(), "{}\n{} cases differ", all.join("\n"), all.len());
}

#[test]
fn templates_agree_with_ansible_2_22() {
    check("2.22");
}

#[test]
fn templates_agree_with_ansible_2_18_in_compat_mode() {
    check("2.18");
}

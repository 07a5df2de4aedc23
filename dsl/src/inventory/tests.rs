//! What `tests/e2e/inputs` cannot compare with ansible-inventory: changes, mistakes and limits.

use std::sync::Arc;

use itertools::Itertools;

use super::{Export, GroupId, HostId, Inventory, NoPlugins, PluginCache, Reader, Shown};
use crate::loader::{Loader, MemoryFiles};
use crate::map;
use crate::template::{self, Templates};
use crate::value::{Map, MapMerge, Value};
use crate::vault::{IdMatch, Secret, Vault};

const NONE: &[&str] = &[];

struct Project {
    files: Arc<MemoryFiles>,
    loader: Arc<Loader>,
    reader: Reader,
}

impl Project {
    /// The first file is the source.
    fn new(files: &[(&str, &str)]) -> Self {
        let source = files[0].0.to_owned();
        let files = Arc::new(MemoryFiles::new(files.iter().copied()));
        let vault = Arc::new(Vault::new(vec![secret()], IdMatch::Prefer));
        let loader = Arc::new(Loader::new(files.clone(), Arc::default(), vault));
        let templates = Templates::new(loader.clone(), Arc::new(template::NoPlugins));
        let reader = Reader::new(&[source], loader.clone(), templates, Arc::default());
        Self { files, loader, reader }
    }

    fn read(&self) -> Inventory {
        let empty = Inventory::new(self.loader.clone(), Arc::new(NoPlugins)).unwrap();
        self.reader.read(&empty, PluginCache::Use).unwrap()
    }

    fn warnings(&self) -> String {
        self.read();
        self.loader.take_warnings().iter().map(|it| format!("{it}\n{}", it.render())).join("\n")
    }
}

fn secret() -> Secret {
    Secret::new("default", "password")
}

fn ini(text: &str) -> Inventory {
    Project::new(&[("/hosts.ini", text)]).read()
}

fn names(inventory: &Inventory, pattern: &str) -> String {
    inventory.select(pattern).unwrap().into_iter().map(|host| inventory.name(host)).join(" ")
}

fn variable(inventory: &Inventory, host: HostId, name: &str) -> Option<Value> {
    inventory.variable(host, name, MapMerge::Replace)
}

#[test]
fn the_implicit_localhost_is_in_no_group_but_has_the_variables_of_all() {
    let inventory = ini("one\n[all:vars]\nx=1");
    let host = inventory.find("127.0.0.1").unwrap();
    assert_eq!(inventory.find("localhost"), Some(host));
    assert_eq!(names(&inventory, "localhost"), "127.0.0.1");
    assert_eq!(names(&inventory, "all"), "one");
    assert_eq!(inventory.group_names(host).to_string(), "[]");
    assert_eq!(variable(&inventory, host, "x"), Some(1.into()));
    assert_eq!(variable(&inventory, host, "ansible_connection"), Some("local".into()));
    assert_eq!(variable(&inventory, host, "inventory_dir"), None);

    let listed = ini("localhost");
    assert_eq!(variable(&listed, listed.find("::1").unwrap(), "ansible_connection"), None);
}

#[test]
fn an_added_host_gets_the_files_of_its_groups_and_leaves_older_copies_alone() {
    let project = Project::new(&[("/hosts", "one"), ("/group_vars/new.yml", "x: 1")]);
    let before = project.read();
    assert_eq!(before.groups().to_string(), "{'all': ['one'], 'ungrouped': ['one']}");

    let mut after = before.clone();
    let (host, changed) = after.add_host("two", &["new"], &map! { "y" => 2 }).unwrap();
    assert!(changed);
    assert_eq!(after.add_host("two", &["new"], &map! { "y" => 2 }).unwrap(), (host, false));
    assert_eq!(after.add_host("two", NONE, &map! { "y" => 3 }).unwrap(), (host, true));
    assert_eq!(variable(&after, host, "x"), Some(1.into()));
    assert_eq!(names(&after, "all"), "two one");
    assert_eq!(after.groups().get("new").unwrap().to_string(), "['two']");
    assert_eq!(before.find("two"), None);
}

#[test]
fn grouping_a_host_takes_it_out_of_ungrouped() {
    let mut inventory = ini("one\ntwo");
    let host = inventory.find("one").unwrap();
    assert!(inventory.add_to_group(host, "child", &["parent"]).unwrap());
    assert!(!inventory.add_to_group(host, "child", &["parent"]).unwrap());
    assert_eq!(inventory.group_names(host).to_string(), "['child', 'parent']");
    assert_eq!(names(&inventory, "ungrouped"), "two");
    assert_eq!(names(&inventory, "all"), "two one");
    let refusal = inventory.add_to_group(host, "parent", &["child"]).unwrap_err();
    assert!(refusal.message.contains("recursive dependency loop"));
}

#[test]
fn reading_again_keeps_ids_and_what_tasks_added() {
    let project = Project::new(&[("/hosts", "gone\nstays x=1")]);
    let mut first = project.read();
    let [gone, stays] = ["gone", "stays"].map(|name| first.find(name).unwrap());
    let (added, _) = first.add_host("added", NONE, &Map::default()).unwrap();
    first.add_to_group(stays, "kept", NONE).unwrap();
    first.add_to_group(gone, "kept", NONE).unwrap();

    project.files.write("/hosts", "new\nstays x=2");
    let second = project.reader.read(&first, PluginCache::Bypass).unwrap();
    assert_eq!(
        ["gone", "stays", "added"].map(|it| second.find(it)),
        [None, Some(stays), Some(added)]
    );
    assert_eq!(second.name(gone).as_str(), "gone");
    assert_eq!(names(&second, "kept"), "stays");
    assert_eq!(variable(&second, stays, "x"), Some(2.into()));
}

#[test]
fn a_broken_variable_file_harms_only_the_hosts_that_need_it() {
    let inventory = Project::new(&[("/hosts", "good\nbad"), ("/host_vars/bad", "- a list")]).read();
    let [good, bad] = ["good", "bad"].map(|name| inventory.find(name).unwrap());
    assert!(inventory.load_variables(good).is_ok());
    assert!(inventory.load_variables(bad).unwrap_err().to_string().contains("/host_vars/bad:1:1"));
    assert!(variable(&inventory, bad, "any").unwrap().present().is_err());
}

#[test]
fn a_made_up_name_reads_no_file_outside_its_folder() {
    let files = [("/a/hosts", "one"), ("/a/group_vars/all", ""), ("/private.yml", "x: 1")];
    let mut inventory = Project::new(&files).read();
    let (host, _) = inventory.add_host("h", &["../../private", "/private"], &map! {}).unwrap();
    assert_eq!(variable(&inventory, host, "x"), None);
}

#[test]
fn a_pattern_that_cannot_be_applied_is_an_error() {
    let inventory = ini("[web]\none");
    assert!(inventory.select("web[1]").unwrap_err().message.contains("subscripted pattern"));
    assert!(inventory.select("~(").unwrap_err().message.contains("Invalid host list pattern"));
}

#[test]
fn a_mistake_names_its_line_and_cause() {
    for (path, text, place, cause) in [
        ("/h.ini", "a\n[web servers]", ":2:1", "Invalid section entry"),
        ("/h.ini", "[a]\n[a:var]", ":2:1", "did you mean 'vars'?"),
        (
            "/h.ini",
            "a\nb port 22",
            ":2:1",
            "Expected key=value host variable assignment, got: port",
        ),
        ("/h.ini", "a x='1", ":1:1", "No closing quotation"),
        ("/h.ini", "a x=“1”", ":1:1", "Curly quotes"),
        ("/h.ini", "[all:vars]\nx: 1", ":2:1", "Expected key=value"),
        ("/h.ini", "[all:vars]\nx=a # b", ":2:1", "starts no comment"),
        ("/h.ini", "[web]\n[wbe:vars]", ":2:1", "did you mean 'web'?"),
        ("/h.ini", "[a:children]\nb", ":2:1", "includes undefined group 'b'"),
        ("/h.ini", "[a:children]\nb c", ":2:1", "Expected group name"),
        ("/h.ini", "[a:children]\na", ":2:1", "recursive dependency loop"),
        ("/h.ini", "[all:vars]\nansible_group_priority=high", ":2:1", "must be an integer"),
        ("/h.ini", "all:\n  hosts:", ":1:1", "looks like YAML"),
        ("/h.ini", "w[01:100]", ":1:1", "equal-length"),
        ("/h.ini", "w[1:3:0]", ":1:1", "step"),
        ("/h.ini", "w[1-3]x", ":1:1", "begin:end"),
        ("/h.yml", "web:\n  hosts:\n    - one", ":3:5", "requires a dictionary, found a list"),
        ("/h.yml", "web:\n  host:\n    one:", ":2:3", "did you mean 'hosts'?"),
        ("/h.yml", "web:\n  hosts:\n    12:", ":3:5", "Host pattern 12 must be a string"),
        ("/h.yml", "web:\n\thosts:", ":2:", "tab"),
        ("/h.yml", "plugin: nothing", ":1:9", "'nothing' was not found"),
        ("/h.toml", "[web]\nhosts = ", ":2:", "TOML parsing failed"),
    ] {
        let warnings = Project::new(&[(path, text)]).warnings();
        assert!(warnings.contains(&format!("{path}{place}")), "{text}\n{warnings}");
        assert!(warnings.contains(cause), "{text}\n{warnings}");
    }
}

#[test]
fn no_message_quotes_an_encrypted_source() {
    for (path, text) in [
        ("/h.ini", "one password=a MARKER"),
        ("/h.ini", "[all:vars]\npassword: MARKER"),
        ("/h.ini", "[a:children]\nMARKER"),
        ("/h.ini", "[a:MARKER]"),
        ("/h.ini", "MARKER: x"),
        ("/h.yml", "a: {MARKER: {}}"),
        ("/h.yml", "a: {vars: {p: *MARKER}}"),
        ("/h.yml", "a: {vars: {p: !MARKER x}}"),
        ("/h.yml", "a: {vars: {p: !MARKER!x y}}"),
        ("/h.yml", "a: {vars: {MARKER: 1, MARKER: 2}}"),
        ("/h.yml", "a: {vars: {p: \"MARKER\\q\"}}"),
        ("/h.toml", "MARKER = 1\nMARKER = 2"),
    ] {
        let encrypted = secret().encrypt(text.as_bytes(), None).unwrap();
        let warnings = Project::new(&[(path, &encrypted)]).warnings();
        assert!(warnings.contains(&format!("{path}:")), "{text}\n{warnings}");
        assert!(!warnings.contains("MARKER"), "{text}\n{warnings}");
    }
}

#[test]
fn ranges_and_nesting_have_limits() {
    let many_variables = (0..30).map(|index| format!("v{index}=1")).join(" ");
    let nested = (0..1001).map(|level| format!("[g{}:children]\ng{level}", level + 1)).join("\n");
    for (text, cause) in [
        ("w[0:99999999999999]".to_owned(), "at most 100000 hosts"),
        ("w[0:999][0:999]".to_owned(), "at most 100000 hosts"),
        ("w".repeat(2000), "at most 1024 bytes"),
        (format!("w[1:99999] {many_variables}"), "over 2000000 hosts and variables"),
        (format!("[g0]\n{nested}"), "more than 1000 deep"),
    ] {
        let warnings = Project::new(&[("/h.ini", &text)]).warnings();
        assert!(warnings.contains(cause) && warnings.contains("/h.ini:"), "{warnings}");
    }
}

#[test]
fn hosts_and_groups_have_limits() {
    // Copies of one entry stand in for the others, which would take long to add.
    let mut inventory = ini("one");
    inventory.listed.extend(std::iter::repeat_n(inventory.listed[0], 499_998));
    inventory.groups.extend(std::iter::repeat_n(inventory.groups[1].clone(), 99_997));
    let mut add =
        |host, group| inventory.add_host(host, &[group], &map! {}).map_err(|it| it.message);

    assert!(add("last", "full").is_ok());
    assert_eq!(add("more", "full").unwrap_err(), "An inventory holds at most 500000 hosts.");
    assert_eq!(add("last", "more").unwrap_err(), "An inventory holds at most 100000 groups.");
}

#[test]
fn a_graph_that_repeats_its_groups_without_end_is_refused() {
    let level = |n| format!("[a{n}:children]\na{0}\nb{0}\n[b{n}:children]\na{0}\nb{0}\n", n + 1);
    let hosts = format!("[b40]\n[a40]\n{}[1:1000]", "h".repeat(1000));
    let inventory = ini(&((0..40).map(level).collect::<String>() + &hosts));
    let export =
        Export { inventory: &inventory, extra_variables: &map! {}, shown: Shown::Effective };

    let refusal = export.graph(GroupId::ALL).unwrap_err();

    assert_eq!(refusal.message, "The graph is over the limit of 256 MiB.");
}

fn random_text(random: &mut fastrand::Rng, pieces: &str) -> String {
    let pieces = pieces.split('|').collect_vec();
    (0..random.usize(1..14)).map(|_| *random.choice(&pieces).unwrap()).collect()
}

#[test]
fn any_ini_text_is_read_or_refused_and_leaves_every_host_in_all() {
    let pieces =
        "\n|\n|\n[a]\n|[b:children]\n|[a:vars]\n|a|b|é| |x=|[|]|:|1|0|,|(|)|{|}|'|\"|\\|#|-|_|.";
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..3000 {
        let text = random_text(&mut random, pieces);
        let project = Project::new(&[("/h.ini", &text)]);
        let inventory = project.read();
        if !project.loader.take_warnings().iter().any(|it| it.message.starts_with("Unable")) {
            let all = inventory.members(GroupId::ALL);
            assert_eq!(
                all.iter().sorted().collect_vec(),
                inventory.listed.iter().sorted().collect_vec()
            );
        }
    }
}

#[test]
fn an_ini_value_written_as_python_writes_it_reads_back() {
    fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        match random.usize(..if depth < 3 { 7 } else { 5 }) {
            0 => Value::Null,
            1 => random.bool().into(),
            2 => random.i64(..).into(),
            3 => ((random.f64() - 0.5) * 10_f64.powi(random.i32(-20..20))).into(),
            4 => random_text(random, "a|é| |'|\"|\\|\n|\t|#|,|]|\u{7}").into(),
            5 => (0..random.usize(..3)).map(|_| random_value(random, depth + 1)).collect(),
            _ => map! { random_text(random, "k|'") => random_value(random, depth + 1) }.into(),
        }
    }
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1000 {
        let value = random_value(&mut random, 0);
        let inventory = ini(&format!("[all:vars]\nx = {}", value.repr()));
        assert_eq!(inventory.stranger_variable("x", MapMerge::Replace), Some(value));
    }
}

#[test]
fn any_pattern_selects_each_host_at_most_once_and_its_negation_the_rest() {
    let inventory = ini("[a]\nh[1:3]\n[b]\nh[3:5]\n[c:children]\na");
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..4000 {
        let is_one_term = round % 2 == 0;
        let pieces = if is_one_term {
            "h|1|*|*|?|[1:2]|[-1]|[0]|c"
        } else {
            "a|h|1|*|[|]|:|,|!|&|~|-|é| |("
        };
        let pattern = random_text(&mut random, pieces);
        let Ok(hosts) = inventory.select(&pattern) else { continue };
        assert!(hosts.iter().all_unique(), "{pattern}");
        if is_one_term {
            let others = inventory.select(&format!("!{pattern}")).unwrap();
            assert_eq!(hosts.iter().chain(&others).unique().count(), 5, "{pattern}");
            assert_eq!(hosts.len() + others.len(), 5, "{pattern}");
        }
    }
}

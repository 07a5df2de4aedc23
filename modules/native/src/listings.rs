//! Keeps the controller's catalog and the table in `docs/modules.md` true.

use wire::catalog;
use wire::invocation::LIBRARY_MODULE;

const MANUAL: &str = include_str!("../../../docs/modules.md");

#[test]
fn the_manual_lists_each_module_with_its_check_mode_and_declined_options() {
    let section = MANUAL.split("\n## ").find(|it| it.starts_with("Native modules")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    let first_cells =
        |row: &str| row.split('|').skip(1).take(3).map(str::trim).collect::<Vec<_>>().join(" | ");
    let listed: Vec<_> = rows.map(first_cells).collect();

    let quoted =
        |names: Vec<&str>| names.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ");
    let mut modules: Vec<_> = super::all().filter(|module| module.name != LIBRARY_MODULE).collect();
    modules.sort_by_key(|module| module.name);
    let actual = modules.iter().map(|module| {
        let names = quoted([&[module.name], module.aliases].concat());
        let check_mode = if module.supports_check_mode() { "yes" } else { "skipped" };
        format!("{names} | {check_mode} | {}", quoted((module.spec)().declined().collect()))
    });
    assert_eq!(listed, actual.collect::<Vec<_>>());
}

#[test]
fn the_catalog_is_what_the_modules_declare() {
    let lines = super::all().map(|module| {
        let spec = (module.spec)();
        let options = spec.parameters.iter().flat_map(|it| it.aliases.iter().chain([&it.name]));
        let entry = catalog::Module {
            name: module.name.into(),
            aliases: module.aliases.iter().copied().map(String::from).collect(),
            collection: module.collection.map(String::from),
            properties: module.properties.into(),
            options: options.copied().map(String::from).collect(),
            declined: spec.declined().map(String::from).collect(),
            open: spec.open,
        };
        serde_json::to_string(&entry).unwrap() + "\n"
    });
    let declared: String = lines.collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../wire/src/catalog.jsonl");
    if std::fs::read_to_string(path).unwrap() != declared {
        std::fs::write(path, declared).unwrap();
        panic!("{path} was out of date and has been written anew: commit it");
    }
    assert_eq!(catalog::all().count(), super::all().count());
}

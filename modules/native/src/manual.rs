//! Keeps the table in `docs/modules.md` true.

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
        let check_mode = if module.supports_check_mode { "yes" } else { "skipped" };
        format!("{names} | {check_mode} | {}", quoted((module.spec)().declined().collect()))
    });
    assert_eq!(listed, actual.collect::<Vec<_>>());
}

//! Text that spells false is true to Python. Every kind of condition refuses it.

use crate::support::Folder;

#[test]
fn text_that_spells_false_fails_every_kind_of_condition() {
    let folder = Folder::new().file("more.yml", "- debug:");
    for task in [
        "{debug: , when: purge}",
        "{debug: , when: [true, purge], loop: [1]}",
        "{debug: , until: purge}",
        "{debug: , changed_when: purge}",
        "{debug: , failed_when: purge}",
        "{debug: , loop: [1], loop_control: {break_when: purge}}",
        "{assert: {that: purge}}",
        "{include_tasks: more.yml, when: purge}",
        "{import_tasks: more.yml, when: purge}",
        "{meta: end_host, when: purge}",
    ] {
        let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
        folder.play(&play, ["-e", "purge=no"]).exits_with(2).says("Add `| bool`");
    }
}

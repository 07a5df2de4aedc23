//! A loop gives the same whether or not its items may be sent ahead, whatever they read.

use crate::support::Sshd;

#[test]
fn an_item_that_reads_what_can_change_is_rendered_in_its_turn() {
    let sshd = Sshd::start();
    // A task with a time limit never sends its items ahead.
    let [ahead, in_turn] = ["0", "600"].map(|limit| {
        let folder = sshd.folder(&["web"]).copy_of("tests/e2e/lookups/project");
        let folder = folder.env("ANSIBLE_TASK_TIMEOUT", limit);
        folder.run(["run", "-i", "hosts", "ahead.yml"]).succeeds().to_string()
    });
    assert_eq!(ahead, in_turn);
}

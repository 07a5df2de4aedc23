//! `pause`, on a real terminal.

use crate::support::{Folder, Outcome};

/// Presses Ctrl-C once `cue` has been shown, and then `key`.
fn interrupt(arguments: &str, cue: &str, key: &str) -> Outcome {
    let tasks = format!("[pause: {{{arguments}}}, debug: ]");
    let play = format!("- {{hosts: all, gather_facts: false, tasks: {tasks}}}");
    let folder = Folder::new().file("play.yml", play).env("NO_COLOR", "1");
    let mut running = folder.start_on_terminal("run -i one, -c local play.yml");
    running.wait_for(cue);
    let mut running = running.typing("\x03");
    running.wait_for("Press 'C' to continue");
    let mut running = running.typing(key);
    running.wait_for("PLAY RECAP");
    running.finish()
}

#[test]
fn ctrl_c_offers_to_continue_early_or_to_abort() {
    for (arguments, cue) in [
        ("minutes: 10", "continue early"),
        ("prompt: Ready", "Ready:"),
        ("prompt: Word, echo: false", "hidden):"),
    ] {
        interrupt(arguments, cue, "xC").succeeds().says("TASK [debug]");
        interrupt(arguments, cue, "a").exits_with(99).never_says("TASK [debug]");
    }
    interrupt("minutes: 10", "continue early", "\x03").exits_with(99).never_says("TASK [debug]");
}

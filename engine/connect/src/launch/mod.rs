//! From a shell on the host to a running agent.

mod dialogue;
mod refusal;

use pycompat::shlex;
use wire::protocol::VERSION;

use super::images::{self, Image};
use super::target::Escalation;
use super::transport::Route;

pub use dialogue::Dialogue;
pub use refusal::Refusal;

/// More than the script has folders to try.
const MAX_UPLOADS: usize = 8;

/// The script that starts an agent, in one line.
pub fn script(images: &[Image], route: &Route, escalation: Option<&Escalation>) -> String {
    let choices: String = images.iter().map(|image| choice(image, escalation)).collect();
    let remote_tmp = route.remote_tmp.as_deref();
    let remote_tmp =
        remote_tmp.filter(|folder| escalation.is_none() || below_home(folder).is_none());
    let place = remote_tmp.map_or("true".into(), place_in);
    let mode = if escalation.is_some() { "serve-relayed" } else { "serve" };
    let mut script = format!(
        "u_choose() {{ case ${{u_system}} in {choices}*) return 1;; esac; }}; \
         u_places() {{ {place}; }}; u_mode={mode}; u_skip={};",
        dialogue::AHEAD + 1
    );
    let lines = include_str!("start.sh").lines().map(str::trim);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        script.extend([" ", line]);
    }
    if escalation.is_some_and(Escalation::may_use_shell) {
        without_dollars(&script)
    } else {
        script
    }
}

/// The arm of the script's `case` for the hosts that can run this image.
fn choice(image: &Image, escalation: Option<&Escalation>) -> String {
    let size = |bytes: &[u8]| dialogue::AHEAD + bytes.len();
    // A become user gets it from the login's agent, which has it only as it is.
    let archives = image.archives.iter().filter(|_| escalation.is_none());
    let offers = archives.map(|it| format!("u_offer {} {} || ", it.program, size(it.bytes)));
    format!(
        "\"Linux {}\") u_sha={}; u_pick_form() {{ {}u_size={}; }};; ",
        image.machine(),
        image.sha256,
        offers.collect::<String>(),
        size(image.bytes)
    )
}

/// `sudo -i` passes a dollar on to the user's shell unescaped, and fish refuses one before a brace.
fn without_dollars(script: &str) -> String {
    let spelled = script.chars().map(|character| match character {
        '$' | '\'' | '"' | '`' | '\\' | '%' | '!' => format!("\\{:03o}", u32::from(character)),
        plain => plain.into(),
    });
    format!("eval \"`printf '{}'`\"", spelled.collect::<String>())
}

fn below_home(folder: &str) -> Option<&str> {
    ["~", "$HOME", "${HOME}"].iter().find_map(|home| {
        folder.strip_prefix(home).filter(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}

/// Tries a folder below `remote_tmp`. Of what a shell would expand there, it knows the home folder
/// and the user's name.
fn place_in(remote_tmp: &str) -> String {
    let in_home = below_home(remote_tmp);
    let path = in_home.unwrap_or(remote_tmp).replace("${USER}", "$USER");
    let path: Vec<String> = path.split("$USER").map(shlex::quote).collect();
    let folder = path.join("\"${USER}\"");
    let attempt = |parent| format!("\"${{1}}\" {parent}{folder}/understudy-${{u_user}}");
    match in_home {
        Some(_) => format!("[ -O \"${{HOME}}\" ] && {}", attempt("\"${HOME}\"")),
        None if remote_tmp.starts_with('/') => attempt(""),
        None => attempt("\"${u_start}\"/"),
    }
}

/// Does the script's bidding until the agent greets.
pub async fn await_agent(dialogue: &mut Dialogue<'_>, images: &[Image]) -> Result<(), Refusal> {
    for _ in 0..MAX_UPLOADS {
        let line = dialogue.next_line().await?;
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("agent", rest) if rest.split(' ').next() == Some(&VERSION.to_string()) => {
                return Ok(());
            }
            ("agent", _) => {
                let advice = "Build the agents in UNDERSTUDY_AGENT_DIR from this release's source.";
                return Err(Refusal::Failed(format!("The agent is of another release. {advice}")));
            }
            ("upload", wish) => {
                let (sha256, program) = wish.split_once(' ').unwrap_or((wish, ""));
                let Some(image) = images.iter().find(|it| it.sha256 == sha256) else { break };
                let archive = image.archives.iter().find(|it| it.program == program);
                dialogue.upload(image.sha256, archive.map_or(image.bytes, |it| it.bytes)).await?;
            }
            ("unsupported", system) => return Err(Refusal::NoAgent(images::missing_for(system))),
            ("homeless", _) => {
                return Err(Refusal::NoAgent(format!(
                    "The host has no folder from which the agent can run. Set ansible_remote_tmp \
                     to one that is writable, has room and is not mounted noexec.\n{}",
                    dialogue.last_words().await
                )));
            }
            _ => break,
        }
    }
    Err(Refusal::Failed("The host did not follow the steps that start the agent.".into()))
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::sync::Arc;

    use crate::images::{Archive, Image};
    use crate::transport::{Local, Route};

    fn script() -> String {
        let archives =
            &[Archive { program: "xz", bytes: b"x" }, Archive { program: "gzip", bytes: b"gz" }];
        let image = Image { machine: None, sha256: "ab", bytes: b"elf", archives };
        let route = Route { transport: Arc::new(Local), sh: "/bin/sh".into(), remote_tmp: None };
        super::script(&[image], &route, None)
    }

    #[test]
    fn a_host_asks_for_the_smallest_archive_that_it_can_unpack() {
        for (setup, wish) in [
            ("", "ab xz"),
            ("xz() { false; };", "ab gzip"),
            ("xz() { false; }; gzip() { echo usage; };", "ab "),
        ] {
            let home = tempfile::tempdir().unwrap();
            // The first wish is enough, and no other folder is to be made.
            let stop = "rm() { exit; };";
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("{setup} {stop} {}", script())]).env("HOME", home.path());
            let said = String::from_utf8(shell.output().unwrap().stdout).unwrap();
            assert_eq!(said, format!("understudy-link:upload {wish}\n"), "{setup}");
        }
    }

    #[test]
    fn the_script_holds_nothing_that_a_login_shell_or_sudo_would_change() {
        let script = script();
        assert!(!script.contains(['\'', '\\', '!', '\n', '#']), "{script}");
        assert!(
            script.split('$').skip(1).all(|rest| rest.starts_with(['{', '(', '}'])),
            "{script}"
        );
        assert!(!script.contains(wire::protocol::MARKER));
    }
}

//! The host's half of `script`. The script itself is the attachment.

use machine::paths;
use pycompat::{codec, shlex};
use wire::arguments;
use wire::module::{Outcome, Property, Result, Stop};

use super::command::{default_shell, judge};
use super::staged::Stage;
use crate::context::Context;
use crate::module::Run;
use crate::process::Command;

arguments! {
    pub(super) struct Arguments {
        /// What follows the script's name, for the shell to read.
        arguments: String = "",
        chdir: Option<String>,
        creates: Option<String>,
        executable: Option<String>,
        removes: Option<String>,
    }
}

impl Run for Arguments {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::MindsProcesses, Property::NeverDeclines];

    fn run(self, context: &Context) -> Result<Outcome> {
        let skipped = |why: String| Ok(Outcome::skipped(why));
        let (creates, removes) = (given(&self.creates), given(&self.removes));
        if let Some(path) = creates.filter(|path| codec::to_path(path).exists()) {
            return skipped(format!("{path} exists, matching creates option"));
        } else if let Some(path) = removes.filter(|path| !codec::to_path(path).exists()) {
            return skipped(format!("{path} does not exist, matching removes option"));
        } else if let Some(folder) = given(&self.chdir).filter(|folder| !folder.starts_with('/')) {
            return Err(Stop::failed(format!(
                "chdir {folder} must be an absolute path for a Unix-aware remote node"
            )));
        }
        match (context.check_mode(), creates.or(removes)) {
            (true, None) => skipped("Check mode is not supported for this task.".into()),
            (true, Some(_)) => Ok(Outcome::new(true)),
            (false, _) => self.execute(context),
        }
    }
}

impl Arguments {
    fn execute(&self, context: &Context) -> Result<Outcome> {
        let stage = Stage::new()?;
        let script = shlex::quote(&paths::text(&stage.unpack(context, 0)?));
        let enter = given(&self.chdir).map(|folder| format!("cd {} && ", shlex::quote(folder)));
        let (enter, executable) =
            (enter.unwrap_or_default(), given(&self.executable).unwrap_or(""));
        let line = format!("{enter}{executable} {script} {}", self.arguments);
        let shell = Command::new(context, default_shell(context));
        let output = shell.args(["-c", &line]).streamed().run()?;
        let outcome = Outcome::new(true).with("rc", output.rc).with("stdout", &output.stdout);
        judge(outcome.with("stderr", &output.stderr), &output, "non-zero return code")
    }
}

fn given(option: &Option<String>) -> Option<&str> {
    option.as_deref().filter(|text| !text.is_empty())
}

//! A temporary project, and the binary run inside it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Outcome, Running};

/// The binary under test. `UNDERSTUDY_TEST_ENGINE` names another, such as a release build.
pub fn engine() -> PathBuf {
    std::env::var_os("UNDERSTUDY_TEST_ENGINE")
        .unwrap_or(env!("CARGO_BIN_EXE_understudy").into())
        .into()
}

/// The current folder and the home of the binary. None of the machine's own settings reach it.
///
/// ```ignore
/// let folder = Folder::new().file("vars.yml", "a: 1");
/// folder.play("- {hosts: all, tasks: [ping: ]}", ["-e", "@vars.yml"]).succeeds().says("ok=2");
/// ```
pub struct Folder {
    root: TempDir,
    environment: Vec<(String, String)>,
}

impl Folder {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("understudy-test-").tempdir().unwrap();
        Self { root, environment: Vec::new() }
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn script(self, name: &str, content: &str) -> Self {
        self.write(name, content);
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Copies in all that a folder of the repository holds.
    pub fn copy_of(self, folder: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let mut copy = Command::new("cp");
        assert!(copy.arg("-R").arg(source.join(".")).arg(self.root()).status().unwrap().success());
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    /// Makes the folders above the file too.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `understudy ARGUMENTS`, not yet started.
    pub fn command(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(engine());
        command.args(arguments).current_dir(self.root()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.root()).env("LANG", "C.UTF-8").env("UNDERSTUDY_PYTHON", "none");
        command.envs(self.environment.iter().cloned());
        command
    }

    pub fn start(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Running {
        Running::start(self.command(arguments), self.root())
    }

    /// Starts `understudy WORDS` on a terminal of its own. `words` is shell text.
    pub fn start_on_terminal(&self, words: &str) -> Running {
        let ours = self.command([""; 0]);
        let line = format!("exec '{}' {words}", ours.get_program().display());
        let mut script = Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).current_dir(self.root()).env_clear();
        script.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
        script.env("TERM", "xterm");
        Running::start(script, self.root())
    }

    /// Runs `understudy ARGUMENTS` to its end.
    #[track_caller]
    pub fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome {
        self.start(arguments).finish()
    }

    /// Starts `playbook` as `play.yml`. The inventory is the file `hosts`, or else `localhost`.
    pub fn start_play<'a>(
        &self,
        playbook: &str,
        flags: impl IntoIterator<Item = &'a str>,
    ) -> Running {
        self.write("play.yml", playbook);
        let inventory: &[&str] = match self.path("hosts").exists() {
            true => &["-i", "hosts"],
            false => &["-i", "localhost,", "-c", "local"],
        };
        self.start(["run", "play.yml"].iter().chain(inventory).copied().chain(flags))
    }

    #[track_caller]
    pub fn play<'a>(&self, playbook: &str, flags: impl IntoIterator<Item = &'a str>) -> Outcome {
        self.start_play(playbook, flags).finish()
    }
}

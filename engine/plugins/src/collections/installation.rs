//! Finds the user's ansible-core, from the layout of its files wherever that is enough.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dsl::settings::{Release, Settings, understudy};

use super::Result;

/// Any later one is tried.
const OLDEST_RELEASE: [u32; 2] = [2, 14];
const INSTALL: &str = "pipx install --include-deps ansible";

#[derive(Debug)]
pub struct Installation {
    pub python: PathBuf,
    /// The `ansible` package.
    pub core: PathBuf,
    /// The interpreter's `sys.path`, in which collections may be installed too.
    pub import_path: Vec<PathBuf>,
    pub version: String,
    /// How it behaves, whatever release the run follows.
    pub release: Option<Release>,
}

impl Installation {
    /// The error continues the sentence "... needs ansible-core, but".
    pub fn find(settings: &Settings) -> Result<Self> {
        let Some(python) = interpreter(settings)? else {
            return Err(format!("none is installed. Install it with: {INSTALL}"));
        };
        let by_layout = Self::within(&python, path_of_virtual_environment(&python, settings));
        by_layout.or_else(|| Self::within(&python, ask_for_path(&python))).ok_or_else(|| {
            let python = python.display();
            format!("{python} has none. Install it with: {python} -m pip install ansible")
        })
    }

    pub(super) fn supported(&self) -> Result<&Self> {
        let numbers = self.version.split('.').map(|number| number.parse().unwrap_or(0));
        if numbers.ge(OLDEST_RELEASE) {
            return Ok(self);
        }
        Err(format!(
            "{} has ansible-core {}, and the bridge needs 2.14 or later. Install one \
             with: {INSTALL}, or name another interpreter in UNDERSTUDY_PYTHON",
            self.python.display(),
            self.version
        ))
    }

    /// What its Python says of itself and of Ansible's libraries, as `ansible --version` lists it.
    pub fn describe_python(&self) -> Vec<String> {
        let mut command = Command::new(&self.python);
        command.args(["-c", include_str!("versions.py")]).current_dir("/");
        printed_lines(command)
    }

    fn within(python: &Path, import_path: Vec<PathBuf>) -> Option<Self> {
        let (core, release) = import_path.iter().find_map(|folder| {
            let core = folder.join("ansible");
            fs::read_to_string(core.join("release.py")).ok().map(|release| (core, release))
        })?;
        let version = release.lines().find_map(|line| line.strip_prefix("__version__"))?;
        let version = version.trim_matches([' ', '=', '\'', '"']);
        let (release, version) = (Release::installed(version), version.into());
        Some(Self { python: python.into(), core, import_path, version, release })
    }
}

/// The interpreter that the settings name, or else the one that runs Ansible's commands.
pub(super) fn interpreter(settings: &Settings) -> Result<Option<PathBuf>> {
    let search_path = settings.environment().variable("PATH").unwrap_or_default();
    let on_path = |name: &str| {
        let candidates = std::env::split_paths(search_path).map(|folder| folder.join(name));
        candidates.filter(|path| path.is_file()).collect::<Vec<_>>()
    };
    let Some(named) = settings.text(&understudy::PYTHON).filter(|named| !named.is_empty()) else {
        // Away from a virtual environment, as in /usr/bin, being beside Ansible says little.
        let beside = beside_this_program("ansible-doc");
        let installed_with =
            beside.clone().filter(|it| it.with_file_name("../pyvenv.cfg").is_file());
        let chosen = ["ansible-playbook", "ansible-doc"].into_iter().flat_map(on_path);
        let mut commands = installed_with.into_iter().chain(chosen).chain(beside);
        return Ok(commands.find_map(|command| interpreter_of(&command, on_path)));
    };
    if named == "none" {
        let remedy = format!("Unset it, and if need be run: {INSTALL}");
        return Err(format!("UNDERSTUDY_PYTHON=none turns the bridge off. {remedy}"));
    }
    let found = match named.contains('/') {
        true => settings.path(&understudy::PYTHON).filter(|path| path.is_file()),
        false => on_path(&named).into_iter().next(),
    };
    found.map(Some).ok_or_else(|| format!("UNDERSTUDY_PYTHON names '{named}', which is not there"))
}

/// pipx and uv put only a symlink to this program on `PATH`.
fn beside_this_program(name: &str) -> Option<PathBuf> {
    Some(std::env::current_exe().and_then(fs::canonicalize).ok()?.with_file_name(name))
}

/// A binary of that name is a link to Understudy itself. A shell script is a version manager's
/// shim or pip's wrapper, and either has its interpreter beside it.
fn interpreter_of(command: &Path, on_path: impl Fn(&str) -> Vec<PathBuf>) -> Option<PathBuf> {
    let mut start = Vec::new();
    fs::File::open(command).ok()?.take(512).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    let mut words = start.lines().next()?.strip_prefix("#!")?.split_whitespace().map(Path::new);
    let is_python = |word: &&Path| {
        word.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python"))
    };
    match words.find(is_python) {
        Some(program) if program.is_absolute() => Some(program.into()),
        Some(after_env) => on_path(after_env.to_str()?).into_iter().next(),
        None => Some(fs::canonicalize(command).ok()?.with_file_name("python3"))
            .filter(|it| it.is_file()),
    }
}

fn path_of_virtual_environment(python: &Path, settings: &Settings) -> Vec<PathBuf> {
    let Some(prefix) = python.parent().and_then(Path::parent) else { return Vec::new() };
    let configuration = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
    if !configuration.contains("include-system-site-packages = false") {
        return Vec::new();
    }
    let own = super::entries(&prefix.join("lib")).into_iter().map(|lib| lib.join("site-packages"));
    let extra = settings.environment().variable("PYTHONPATH").into_iter();
    extra.flat_map(std::env::split_paths).chain(own).collect()
}

fn ask_for_path(python: &Path) -> Vec<PathBuf> {
    let mut command = Command::new(python);
    command.args(["-c", r"import sys; print('\n'.join(filter(None, sys.path)))"]);
    printed_lines(command).into_iter().map(PathBuf::from).collect()
}

fn printed_lines(mut command: Command) -> Vec<String> {
    let output = command.stdin(Stdio::null()).output().map(|output| output.stdout);
    pycompat::codec::from_vec(output.unwrap_or_default()).lines().map(String::from).collect()
}

//! Making a virtual environment.

use std::path::{Path, PathBuf};

use machine::paths;
use pycompat::shlex;
use wire::arguments;
use wire::module::{OrFail, Result, Stop};

use crate::context::Context;
use crate::facts::python;
use crate::process;
use crate::support::tools::Options;

arguments! {
    pub struct Virtualenv {
        virtualenv: Option<PathBuf>,
        virtualenv_command: PathBuf = "virtualenv",
        virtualenv_python: Option<String>,
        virtualenv_site_packages: bool = false,
    }
}

impl Virtualenv {
    /// The command that makes an environment at `root`.
    pub fn creation(&self, context: &Context, root: &Path) -> Result<Vec<String>> {
        let mut words = shlex::split(&paths::text(&self.virtualenv_command))
            .or_fail(|| "Could not split virtualenv_command")?;
        let is_venv = words.iter().any(|word| word == "venv" || word.ends_with("pyvenv"));
        if is_venv && self.virtualenv_python.is_some() {
            return Err(Stop::failed(
                "virtualenv_python should not be used when using the venv module or pyvenv as \
                 virtualenv_command",
            ));
        }
        let program =
            words.first_mut().ok_or_else(|| Stop::failed("virtualenv_command is empty"))?;
        if !program.contains('/') {
            *program = paths::text(&process::require(context, program)?);
        }
        let own_python = || Some(paths::text(&python::interpreter(context)?));
        let python = self.virtualenv_python.clone().or_else(own_python).filter(|_| !is_venv);
        let mut options = Options(words);
        options.switch("--system-site-packages", self.virtualenv_site_packages).value("-p", python);
        options.0.push(paths::text(root));
        Ok(options.0)
    }
}

/// The task's `PATH` behind an environment's programs, which a package may need for its build.
pub fn path_with(context: &Context, root: &Path) -> String {
    let path = context.variable("PATH").unwrap_or("/usr/bin:/bin".into());
    format!("{}/bin:{path}", paths::text(root))
}

//! The options of `docker exec` and `podman exec`.

use dsl::settings::{Setting, docker, podman};
use dsl::value::Value;

use super::Given;
use super::options::{Options, Result, check_name};
use crate::Secret;

const DOCKER_ENVIRONMENT: &str = "ansible_docker_extra_env";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Container {
    pub program: String,
    pub name: String,
    pub user: Option<String>,
    /// Before `exec`.
    pub global_arguments: Vec<String>,
    /// After `exec`.
    pub exec_arguments: Vec<String>,
    pub environment: Vec<(String, Secret)>,
}

impl Container {
    pub(super) fn docker(name: &str, options: Options, given: Given) -> Result<Self> {
        let names = [&docker::HOST, &docker::REMOTE_USER, &docker::EXTRA_ARGS];
        let mut container = Self::resolve("docker".into(), name, names, options, given)?;
        let folder = options.text(&docker::WORKING_DIR, None)?;
        container.exec_arguments.extend(folder.map(|folder| format!("--workdir={folder}")));
        if options.flag(&docker::PRIVILEGED, None)? == Some(true) {
            container.exec_arguments.push("--privileged".into());
        }
        container.environment = environment(DOCKER_ENVIRONMENT, options)?;
        Ok(container)
    }

    pub(super) fn podman(name: &str, options: Options, given: Given) -> Result<Self> {
        let program = options.text(&podman::EXECUTABLE, None)?.unwrap_or_else(|| "podman".into());
        let names = [&podman::HOST, &podman::REMOTE_USER, &podman::EXTRA_ARGS];
        Self::resolve(program, name, names, options, given)
    }

    fn resolve(
        program: String,
        name: &str,
        [names, users, arguments]: [&Setting; 3],
        options: Options,
        given: Given,
    ) -> Result<Self> {
        let name = options.text(names, None)?.unwrap_or_else(|| name.into());
        check_name("container name", &name)?;
        Ok(Self {
            program,
            name,
            user: options.text(users, given.text(|it| &it.remote_user))?,
            global_arguments: options.words(arguments, None)?,
            exec_arguments: Vec::new(),
            environment: Vec::new(),
        })
    }
}

fn environment(variable: &str, options: Options) -> Result<Vec<(String, Secret)>> {
    let given = options.0.variable(variable).map_err(|error| error.to_string())?;
    let Some(given) = given.filter(|it| it.is_truthy() && !it.is_omitted()) else {
        return Ok(Vec::new());
    };
    let entry = |(name, value): (&Value, &Value)| match name.to_string() {
        name if is_shell_name(&name) => Ok((name, Secret::new(value.to_string()))),
        name => Err(format!("'{name}' in {variable} is no name that a shell can export.")),
    };
    given.as_map().ok_or(format!("{variable} must be a map."))?.iter().map(entry).collect()
}

fn is_shell_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

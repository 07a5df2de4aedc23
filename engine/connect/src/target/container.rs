//! The options of `docker exec` and `podman exec`.

use dsl::value::Value;

use super::Given;
use super::options::{Names, Options, Result, check_name, names};
use crate::Secret;

names! {
    DOCKER_NAME: ["ansible_host" "ansible_docker_host"] [] [];
    DOCKER_USER: ["ansible_user" "ansible_docker_user"] ["ANSIBLE_REMOTE_USER"] [defaults.remote_user];
    DOCKER_ARGS: ["ansible_docker_extra_args"] [] [docker_connection.extra_cli_args];
    DOCKER_FOLDER: ["ansible_docker_working_dir"] ["ANSIBLE_DOCKER_WORKING_DIR"] [docker_connection.working_dir];
    DOCKER_PRIVILEGED: ["ansible_docker_privileged"] ["ANSIBLE_DOCKER_PRIVILEGED"] [docker_connection.privileged];

    PODMAN_NAME: ["ansible_host" "ansible_podman_host"] [] [];
    PODMAN_USER: ["ansible_user"] ["ANSIBLE_REMOTE_USER"] [defaults.remote_user];
    PODMAN_ARGS: ["ansible_podman_extra_args"] ["ANSIBLE_PODMAN_EXTRA_ARGS"] [defaults.podman_extra_args];
    PODMAN_EXECUTABLE: ["ansible_podman_executable"] ["ANSIBLE_PODMAN_EXECUTABLE"] [];
}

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
        let names = [&DOCKER_NAME, &DOCKER_USER, &DOCKER_ARGS];
        let mut container = Self::resolve("docker".into(), name, names, options, given)?;
        let folder = options.text(&DOCKER_FOLDER, None)?;
        container.exec_arguments.extend(folder.map(|folder| format!("--workdir={folder}")));
        if options.flag(&DOCKER_PRIVILEGED, None)? == Some(true) {
            container.exec_arguments.push("--privileged".into());
        }
        container.environment = environment(DOCKER_ENVIRONMENT, options)?;
        Ok(container)
    }

    pub(super) fn podman(name: &str, options: Options, given: Given) -> Result<Self> {
        let program = options.text(&PODMAN_EXECUTABLE, None)?.unwrap_or_else(|| "podman".into());
        Self::resolve(program, name, [&PODMAN_NAME, &PODMAN_USER, &PODMAN_ARGS], options, given)
    }

    fn resolve(
        program: String,
        name: &str,
        [names, users, arguments]: [&Names; 3],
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

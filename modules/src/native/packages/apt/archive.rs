//! The `deb` option: packages from files.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::Path;

use pycompat::shlex;

use super::get::{AptGet, until_unlocked};
use super::tool;
use crate::module::{OrFail, Outcome, Result, Stop};
use crate::native::network::download;
use crate::native::packages::dpkg::{Database, Stanza, version};
use crate::process::Output;
use crate::support::paths;

/// Takes one URL, or paths with commas between them.
pub fn install(apt: &AptGet, sources: &str) -> Result<Outcome> {
    let folder = paths::private_folder(apt.context)
        .or_fail(|| "Could not make a temporary folder".into())?;
    let sources =
        if sources.contains("://") { vec![sources] } else { sources.split(',').collect() };
    let database = Database::read()?;
    let (mut files, mut names) = (Vec::new(), Vec::new());
    for (number, source) in sources.into_iter().enumerate() {
        // apt-get knows a file from a package by its name alone.
        let file = folder.path().join(format!("{number}.deb"));
        provide(apt, source, &file)?;
        if let Some(name) = name_if_needed(apt, &database, &file)? {
            files.push(paths::text(&file));
            names.push(name);
        }
    }
    if files.is_empty() {
        return Ok(apt.report(false, &Output::default()).with("diff", ""));
    }
    let earlier = install_dependencies(apt, &files, &names)?;
    let mut words: Vec<_> = apt.flags.for_dpkg().collect();
    words.extend(apt.context.check_mode().then(|| "--simulate".into()));
    words.extend(apt.flags.force.then(|| "--force-all".into()));
    words.extend(["-i".into()].into_iter().chain(files));
    let dpkg = || tool(apt.context, "dpkg")?.args(&words).run();
    let mut output =
        apt.under_policy(|| until_unlocked(apt.context, apt.flags.lock_timeout, dpkg))?;
    output.stdout.insert_str(0, &earlier.stdout);
    output.stderr.insert_str(0, &earlier.stderr);
    if !output.success() {
        return Err(output.failure(format!("dpkg {} failed", shlex::join(&words))));
    }
    Ok(apt.report(true, &output))
}

fn provide(apt: &AptGet, source: &str, file: &Path) -> Result<()> {
    let doing = || format!("Unable to install package: {source}");
    if source.contains("://") {
        return download(apt.context, source, true, &mut File::create(file).or_fail(doing)?);
    }
    symlink(Path::new(source).canonicalize().or_fail(doing)?, file).or_fail(doing)
}

/// The name of the package in a file, unless the host has that very version.
fn name_if_needed(apt: &AptGet, database: &Database, file: &Path) -> Result<Option<String>> {
    let fields = ["Package", "Version", "Architecture"];
    let output = tool(apt.context, "dpkg-deb")?.arg("--field").arg(file).args(fields).run()?;
    if !output.success() {
        return Err(Stop::failed(format!("Unable to install package: {}", output.stderr.trim())));
    }
    let control = Stanza(&output.stdout);
    let name = database.short_name(control.name(), control.architecture());
    let Some(installed) = database.installed(&name) else { return Ok(Some(name)) };
    let order = version::compare(control.version(), installed.version());
    if order.is_lt() && !apt.flags.force && !apt.flags.allow_downgrade {
        return Err(Stop::failed("A later version is already installed"));
    }
    Ok(order.is_ne().then_some(name))
}

/// apt-get works out what the files need. As in Ansible, what they only recommend is left out.
fn install_dependencies(apt: &AptGet, files: &[String], names: &[String]) -> Result<Output> {
    let plan = apt.simulate_install(&[&["--no-install-recommends".into()], files].concat())?;
    if !plan.success() && !apt.flags.force {
        let unmet = plan.stdout.lines().find_map(|line| line.split_once("Depends: "));
        return Err(Stop::failed(match unmet.and_then(|(_, it)| it.split(" but ").next()) {
            Some(dependency) => format!("Dependency is not satisfiable: {dependency}\n"),
            None => format!("Unable to install package: {}", plan.stderr.trim()),
        }));
    }
    let planned = plan.stdout.lines().filter_map(|it| it.strip_prefix("Inst ")?.split(' ').next());
    let needed: Vec<String> = planned.map(String::from).filter(|it| !names.contains(it)).collect();
    if needed.is_empty() {
        return Ok(Output::default());
    }
    apt.change("apt-get", &["install"], &needed)
}

//! The `deb` option: packages from files.

use std::cmp::Ordering;
use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::Path;

use http::download;
use machine::paths;
use pycompat::{codec, shlex};
use wire::module::{OrFail, Outcome, Result, Stop};

use super::get::{AptGet, until_unlocked};
use super::tool;
use crate::packages::dpkg::{Database, Stanza, version};
use crate::process::Output;
use crate::support::folders;

/// Takes one URL, or paths with commas between them.
pub fn install(apt: &AptGet, sources: &str) -> Result<Outcome> {
    let folder =
        folders::private_folder(apt.context).or_fail(|| "Could not make a temporary folder")?;
    let sources =
        if sources.contains("://") { vec![sources] } else { sources.split(',').collect() };
    let database = Database::read()?;
    let mut archives = Vec::new();
    for (number, source) in sources.into_iter().enumerate() {
        // apt-get knows a file from a package by its name alone.
        let file = folder.path().join(format!("{number}.deb"));
        provide(apt, source, &file)?;
        archives.extend(Archive::if_needed(apt, &database, &file)?);
    }
    if archives.is_empty() {
        return Ok(apt.report(false, &Output::default()).with("diff", ""));
    }
    let earlier = install_dependencies(apt, &database, &archives)?;
    let mut words: Vec<_> = apt.flags.for_dpkg().collect();
    words.extend(apt.context.check_mode().then(|| "--simulate".into()));
    words.extend(apt.flags.force.then(|| "--force-all".into()));
    words.extend(["-i".into()].into_iter().chain(archives.into_iter().map(|it| it.file)));
    let dpkg = || tool(apt.context, "dpkg")?.args(&words).installing().run();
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
    symlink(codec::to_path(source).canonicalize().or_fail(doing)?, file).or_fail(doing)
}

struct Archive {
    file: String,
    name: String,
    control: String,
}

impl Archive {
    /// The package in a file, unless the host has that very version.
    fn if_needed(apt: &AptGet, database: &Database, file: &Path) -> Result<Option<Self>> {
        let fields = ["Package", "Version", "Architecture", "Conflicts", "Breaks", "Replaces"];
        let output = tool(apt.context, "dpkg-deb")?.arg("--field").arg(file).args(fields).run()?;
        if !output.success() {
            let cause = output.stderr.trim();
            return Err(Stop::failed(format!("Unable to install package: {cause}")));
        }
        let control = Stanza(&output.stdout);
        let name = database.short_name(control.name(), control.architecture());
        let installed = database.installed(&name);
        let order = installed.map(|it| version::compare(control.version(), it.version()));
        if order == Some(Ordering::Less) && !apt.flags.force && !apt.flags.allow_downgrade {
            return Err(Stop::failed("A later version is already installed"));
        }
        let archive = Self { file: paths::text(file), name, control: output.stdout };
        Ok((order != Some(Ordering::Equal)).then_some(archive))
    }

    /// Whether dpkg would refuse this package while the other is installed.
    fn clashes_with(&self, other: &str) -> bool {
        let names = |field| {
            let mut relations = Stanza(&self.control).field(field).split(',');
            relations.any(|relation| relation.split_whitespace().next() == Some(other))
        };
        names("Breaks") || names("Conflicts") && !names("Replaces")
    }
}

/// apt-get works out what the files need. As in Ansible, what they only recommend is left out,
/// unless the task asks for it.
fn install_dependencies(apt: &AptGet, database: &Database, archives: &[Archive]) -> Result<Output> {
    let narrowing =
        apt.flags.install_recommends.is_none().then(|| "--no-install-recommends".into());
    let words: Vec<_> =
        narrowing.into_iter().chain(archives.iter().map(|it| it.file.clone())).collect();
    let plan = apt.simulate_install(&words)?;
    if !plan.success() && !apt.flags.force {
        let unmet = plan.stdout.lines().find_map(|line| line.split_once("Depends: "));
        return Err(Stop::failed(match unmet.and_then(|(_, it)| it.split(" but ").next()) {
            Some(dependency) => format!("Dependency is not satisfiable: {dependency}\n"),
            None => format!("Unable to install package: {}", plan.stderr.trim()),
        }));
    }
    let planned = |verb: &'static str| {
        plan.stdout.lines().filter_map(move |line| line.strip_prefix(verb)?.split(' ').next())
    };
    let rival = planned("Remv ").find(|name| archives.iter().any(|it| it.clashes_with(name)));
    if let Some(rival) = rival.filter(|_| !apt.flags.force) {
        return Err(Stop::failed(format!("Conflicts with the installed package '{rival}'")));
    }
    let is_other = |name: &&str| archives.iter().all(|archive| archive.name != *name);
    let needed: Vec<_> = planned("Inst ").filter(is_other).map(String::from).collect();
    if needed.is_empty() {
        return Ok(Output::default());
    }
    let output = apt.change("apt-get", &["install"], &needed)?;
    let new: Vec<_> = needed.iter().filter(|name| database.installed(name).is_none()).collect();
    if !new.is_empty() && !apt.context.check_mode() {
        tool(apt.context, "apt-mark")?.arg("auto").args(new).run()?;
    }
    Ok(output)
}

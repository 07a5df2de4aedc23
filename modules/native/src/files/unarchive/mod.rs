//! `unarchive`: unpacks a tar or zip file with the host's own `tar` or `unzip`.

mod confinement;
mod tar;
mod tar_index;
mod zip;
mod zip_index;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use machine::paths;
use rustix::fs::Access;
use tempfile::TempDir;
use wire::arguments;
use wire::arguments::{Rule, Unused, json};
use wire::module::{OrFail, Outcome, Property, Result, Stop};

use self::confinement::Destination;
use self::tar::Tar;
use self::zip::Zip;
use crate::context::Context;
use crate::module::Run;
use crate::process::Command;
use crate::support::attributes::Attributes;
use crate::support::folders;

arguments! {
    pub struct Unarchive {
        src: PathBuf,
        dest: PathBuf,
        remote_src: bool = false,
        creates: Option<PathBuf>,
        list_files: bool = false,
        keep_newer: bool = false,
        exclude: Vec<String> = [],
        include: Vec<String> = [],
        extra_opts: Vec<String> = [],
        validate_certs: bool = true,
        io_buffer_size: Unused,
        copy: Unused,
        decrypt: Unused,
        attributes: Attributes,
    }
    rules: [Rule::Exclusive(&["include", "exclude"])]
}

/// One archive, and the folder that it is for.
struct Job<'a> {
    options: &'a Unarchive,
    context: &'a Context<'a>,
    archive: &'a Path,
    dest: &'a Path,
}

/// What it takes to unpack an archive that is not unpacked already.
struct Plan {
    command: Vec<String>,
    /// The differences, for formats that can tell them.
    diff: Option<String>,
}

trait Format {
    /// The result's `handler`.
    fn name(&self) -> &'static str;
    /// The paths that the task selects, in the order of the archive.
    fn members(&self) -> &[PathBuf];
    /// Refuses an archive that would reach outside the destination.
    fn confine_to(&self, destination: &Destination) -> Result<()>;
    fn plan(&self) -> Result<Option<Plan>>;
}

impl Run for Unarchive {
    const PROPERTIES: &[Property] = &[Property::CheckMode, Property::FillsFolder];

    fn run(mut self, context: &Context) -> Result<Outcome> {
        folders::expand_as_action(context, "dest", &mut self.dest);
        if let Some(creates) = &mut self.creates {
            folders::expand_as_action(context, "creates", creates);
        }
        if let Some(path) = self.creates.as_ref().filter(|path| path.exists()) {
            return Ok(Outcome::skipped(format!("skipped, since {} exists", paths::text(path))));
        }
        let dest = self.destination(context)?;
        let (archive, _folder) = self.obtain(context)?;
        let job = Job { options: &self, context, archive: &archive, dest: &dest };
        match Zip::open(&job) {
            Some(zip) => job.unpack(&zip),
            None if context.check_mode() => Ok(Outcome::skipped(
                "remote module (ansible.legacy.unarchive) does not support check mode when using gtar",
            )),
            None => job.unpack(&Tar::open(&job)?),
        }
    }
}

impl Unarchive {
    fn destination(&self, context: &Context) -> Result<PathBuf> {
        let given = self.dest.display();
        let absolute = std::path::absolute(&self.dest).ok().filter(|dest| dest.is_dir());
        let dest = absolute
            .ok_or_else(|| Stop::failed(format!("dest '{given}' must be an existing dir")))?;
        if self.dest.is_relative() {
            let dest = dest.display();
            context.warn(format!(
                "Relative destination path '{given}' was resolved to absolute path '{dest}'."
            ));
        }
        Ok(dest)
    }

    /// The archive on this host, and the temporary folder that holds it, if it had to be brought.
    fn obtain(&self, context: &Context) -> Result<(PathBuf, Option<TempDir>)> {
        let source = paths::text(&self.src);
        let is_sent = !context.invocation.attachments.is_empty();
        let is_url = self.remote_src && source.contains("://");
        if !is_sent && !is_url {
            return Ok((self.existing_source()?, None));
        }
        let doing = || "Could not store the archive";
        let folder = folders::private_folder(context).or_fail(doing)?;
        // `tar` goes by the extension for the few compressions that have no signature.
        let extension = source.rsplit('.').next().filter(|it| it.len() < 6 && !it.contains('/'));
        let path = folder.path().join("source").with_extension(extension.unwrap_or_default());
        let mut file = std::fs::File::create(&path).or_fail(doing)?;
        if is_sent {
            context
                .open_attachment(0)
                .and_then(|mut sent| io::copy(&mut sent, &mut file))
                .or_fail(doing)?;
        } else {
            http::download(context, &source, self.validate_certs, &mut file)?;
        }
        Ok((path, Some(folder)))
    }

    fn existing_source(&self) -> Result<PathBuf> {
        let shown = self.src.display();
        Err(Stop::failed(match self.src.metadata() {
            Err(_) => format!("Source '{shown}' does not exist"),
            Ok(_) if !paths::may(&self.src, Access::READ_OK) => {
                format!("Source '{shown}' not readable")
            }
            Ok(metadata) if metadata.len() == 0 => {
                format!("Invalid archive '{shown}', the file is 0 bytes")
            }
            // An absolute path is neither an option nor, to tar, a file on another machine.
            Ok(_) => return std::path::absolute(&self.src).or_fail(|| format!("Source '{shown}'")),
        }))
    }

    fn excludes(&self, member: &str) -> bool {
        let mut patterns = self.exclude.iter().map(|pattern| pattern.trim_end_matches('/'));
        patterns.any(|pattern| pycompat::fnmatch::matches(member, pattern))
    }
}

impl Job<'_> {
    fn unpack(&self, format: &dyn Format) -> Result<Outcome> {
        let destination = Destination::new(self.dest);
        format.confine_to(&destination)?;
        let plan = format.plan()?;
        let mut outcome = (Outcome::new(plan.is_some()).with("handler", format.name()))
            .with("dest", paths::text(self.dest))
            .with("src", paths::text(self.archive));
        if let Some(Plan { command, diff }) = plan {
            if !self.context.check_mode() {
                let output = self.command(&command).run()?;
                let results = json!({"cmd": command, "rc": output.rc, "out": output.stdout, "err": output.stderr});
                outcome.set("extract_results", results);
                if !output.success() {
                    let (archive, dest) = (self.archive.display(), self.dest.display());
                    return Err(
                        outcome.into_failure(format!("failed to unpack {archive} to {dest}"))
                    );
                }
            }
            if let Some(diff) = diff {
                outcome.set("diff", json!({"prepared": diff}));
            }
        }
        if !self.context.check_mode() {
            outcome.changed |= self.adjust(&destination, format.members())?;
        }
        if self.options.list_files {
            outcome.set(
                "files",
                format.members().iter().map(|it| paths::text(it)).collect::<Vec<_>>(),
            );
        }
        Ok(outcome)
    }

    /// Gives the task's attributes to each member, and to the top folders that members imply.
    fn adjust(&self, destination: &Destination, members: &[PathBuf]) -> Result<bool> {
        if self.options.attributes.is_empty() {
            return Ok(false);
        }
        let wanted = self.options.attributes.resolve()?;
        let tops = members.iter().filter_map(|member| member.iter().next()).map(Path::new);
        let all: BTreeSet<&Path> = members.iter().map(PathBuf::as_path).chain(tops).collect();
        let mut changed = false;
        // A folder comes after what it holds, since its new mode may shut us out.
        for path in all.into_iter().rev().filter_map(|member| destination.unpacked(member)) {
            changed |= wanted.apply(self.context, &path)?.any();
        }
        Ok(changed)
    }

    /// A command line, run so that its messages can be read and its file names are UTF-8.
    fn command(&self, words: &[String]) -> Command<'_> {
        let program = words.first().map(String::as_str).unwrap_or_default();
        let command = Command::new(self.context, program).args(words.iter().skip(1)).cwd(self.dest);
        command.env("LC_ALL", "C.UTF-8").env("LANGUAGE", "C")
    }

    fn program(&self, names: &[&str]) -> Result<String> {
        let found = names.iter().find_map(|name| crate::process::which(self.context, name));
        found.map(|path| paths::text(&path)).ok_or_else(|| {
            self.no_handler(&format!(
                "Unable to find required '{}' binary in the path.",
                names.join("' or '")
            ))
        })
    }

    fn no_handler(&self, cause: &str) -> Stop {
        Stop::failed(format!(
            "Failed to find handler for \"{}\". Make sure the required command to extract the file is \
             installed.\n{cause}",
            self.archive.display()
        ))
    }
}

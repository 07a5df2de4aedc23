//! `mount`: a file system, in `fstab` and in the running kernel.

mod table;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use machine::paths;
use pycompat::codec;
use wire::arguments::{Declined, Rule};
use wire::module::{OrFail, Outcome, Property, Result, Stop};
use wire::stage::Prediction;
use wire::{arguments, choices};

use crate::context::Context;
use crate::module::Run;
use crate::stage;
use crate::support::tools::{Options, tool};
use crate::support::{configuration, replace};

choices! {
    pub enum State {
        Absent = "absent",
        AbsentFromFstab = "absent_from_fstab",
        Mounted = "mounted",
        Present = "present",
        Unmounted = "unmounted",
        Remounted = "remounted",
        Ephemeral = "ephemeral",
    }
}

arguments! {
    pub struct Mount {
        path | name: PathBuf,
        state: State,
        src: Option<PathBuf>,
        fstype: Option<String>,
        opts: Option<String>,
        boot: bool = true,
        dump: String = "0",
        passno: String = "0",
        fstab: Option<String>,
        backup: bool = false,
        opts_no_log: Declined = false,
    }
    rules: [
        Rule::RequiredIf("state", "mounted", &["src", "fstype"]),
        Rule::RequiredIf("state", "present", &["src", "fstype"]),
        Rule::RequiredIf("state", "ephemeral", &["src", "fstype"]),
    ]
}

impl Run for Mount {
    const PROPERTIES: &[Property] =
        &[Property::CheckMode, Property::Converges, Property::MindsProcesses];

    fn run(self, context: &Context) -> Result<Outcome> {
        let mut outcome = self.describe();
        let before = configuration::read(self.fstab())?;
        let source = self.src.as_deref().map(paths::text);
        let edited = match self.state {
            State::Present | State::Mounted => table::with_entry(&before, &self.entry()?),
            State::Absent | State::AbsentFromFstab => {
                table::without_entry(&before, &paths::text(&self.path), source.as_deref())
            }
            _ => None,
        };
        let predicted = stage::is_set().then(|| stage::is_mounted(&paths::text(&self.path)));
        let is_mounted = predicted.flatten().unwrap_or_else(|| {
            table::mounted_at(&self.path).is_some() && !self.binds_another_folder()
        });
        outcome.changed = match self.state {
            State::Mounted => edited.is_some() || !is_mounted,
            State::Unmounted => is_mounted,
            State::Remounted | State::Ephemeral => true,
            _ => edited.is_some(),
        };
        if !outcome.changed || context.check_mode() {
            return Ok(outcome);
        }
        if let Some(edited) = &edited {
            if self.backup && self.fstab().exists() {
                outcome.set("backup_file", paths::text(&replace::backup(&self.fstab())?));
            }
            self.store(context, edited)?;
        }
        let converged = self.converge(context, is_mounted);
        // An entry that does not mount could stop the next boot.
        if converged.is_err() && self.state == State::Mounted && edited.is_some() {
            self.store(context, &before)?;
        }
        converged.map(|()| outcome)
    }
}

impl Mount {
    fn fstab(&self) -> PathBuf {
        codec::to_path(self.fstab.as_deref().unwrap_or("/etc/fstab"))
    }

    fn options(&self) -> String {
        let options = self.opts.as_deref().filter(|it| !it.is_empty()).unwrap_or("defaults");
        let needs_noauto = !self.boot && !options.split(',').any(|option| option == "noauto");
        format!("{options}{}", if needs_noauto { ",noauto" } else { "" })
    }

    /// An empty field would shift those behind it.
    fn entry(&self) -> Result<table::Entry> {
        let source = self.src.as_deref().map(paths::text).unwrap_or_default();
        let kind = self.fstype.clone().unwrap_or_default();
        let entry = [
            source,
            paths::text(&self.path),
            kind,
            self.options(),
            self.dump.clone(),
            self.passno.clone(),
        ];
        match ["src", "path", "fstype"].iter().zip(&entry).find(|(_, field)| field.is_empty()) {
            Some((name, _)) => Err(Stop::failed(format!("{name} must not be empty"))),
            None => Ok(entry),
        }
    }

    fn describe(&self) -> Outcome {
        let mut outcome = Outcome::new(false)
            .with("name", paths::text(&self.path))
            .with("src", self.src.as_deref().map(paths::text))
            .with("fstype", &self.fstype)
            .with("opts", self.options())
            .with("dump", &self.dump)
            .with("passno", &self.passno)
            .with("fstab", paths::text(&self.fstab()))
            .with("boot", if self.boot { "yes" } else { "no" })
            .with("backup_file", "");
        outcome.keys.retain(|_, value| !value.is_null());
        outcome
    }

    fn store(&self, context: &Context, text: &str) -> Result<()> {
        let fstab = self.fstab();
        let folder = paths::parent(&fstab);
        fs::create_dir_all(folder).or_fail(|| format!("Error making dir {}", folder.display()))?;
        configuration::write(context, &fstab, text)
    }

    fn converge(&self, context: &Context, is_mounted: bool) -> Result<()> {
        let point = self.path.display();
        match self.state {
            State::Present | State::AbsentFromFstab => Ok(()),
            State::Unmounted => self.unmount(context),
            State::Absent => {
                if is_mounted {
                    self.unmount(context)?;
                }
                let removed = self.path.exists().then(|| fs::remove_dir(&self.path));
                removed.unwrap_or(Ok(())).or_fail(|| format!("Error rmdir {point}"))
            }
            State::Ephemeral if is_mounted && !self.has_own_source() => Err(Stop::failed(
                "Ephemeral mount point is already mounted with a different source than the \
                 specified one. Failing in order to prevent an unwanted unmount or override \
                 operation. Try replacing this command with a \"state: unmounted\" followed by a \
                 \"state: ephemeral\", or use a different destination path.",
            )),
            State::Mounted | State::Ephemeral if !is_mounted => self.mount_afresh(context),
            _ => self.remount(context),
        }
    }

    /// A remount cannot change what a bind mount shows. On a stage, each mount has its own overlay.
    fn binds_another_folder(&self) -> bool {
        let binds = self.options().split(',').any(|option| matches!(option, "bind" | "rbind"));
        self.state == State::Mounted && binds && !stage::is_set() && !self.has_own_source()
    }

    /// A bind mount shows the very folder that is its source.
    fn has_own_source(&self) -> bool {
        let identity = |path: &Path| path.metadata().map(|it| (it.dev(), it.ino())).ok();
        let mounted =
            table::mounted_at(&self.path).map(|source| paths::real(&codec::to_path(&source)));
        self.src.as_deref().is_some_and(|source| {
            mounted == Some(paths::real(source)) || identity(source) == identity(&self.path)
        })
    }

    fn mount_afresh(&self, context: &Context) -> Result<()> {
        let made = paths::create_folders(&self.path)
            .or_fail(|| format!("Error making dir {}", self.path.display()))?;
        self.mount(context).inspect_err(|_| {
            made.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        })
    }

    fn mount(&self, context: &Context) -> Result<()> {
        let mut options = Options::default();
        if self.state == State::Ephemeral {
            options.value("-t", self.fstype.as_ref()).value("-o", self.opts.as_ref());
            options.value("--source", self.src.as_deref().map(paths::text));
        } else {
            options.value("-T", self.fstab.as_ref());
        }
        self.call(context, "mount", options, "mounting")
    }

    /// A file system that cannot take new options in place is mounted anew.
    fn remount(&self, context: &Context) -> Result<()> {
        if stage::is_set() {
            stage::predict(Prediction::Other(format!("remount {}", self.path.display())));
            return Ok(());
        }
        let given =
            self.opts.as_ref().filter(|it| self.state != State::Mounted && *it != "defaults");
        let mut options = Options::default();
        options.value("-o", Some(given.map_or("remount".into(), |it| format!("remount,{it}"))));
        options.value("-T", self.fstab.as_ref().filter(|_| self.state != State::Ephemeral));
        match self.call(context, "mount", options, "remounting") {
            Err(_) if given.is_none() || self.state == State::Ephemeral => {
                self.unmount(context).and_then(|()| self.mount(context))
            }
            outcome => outcome,
        }
    }

    fn unmount(&self, context: &Context) -> Result<()> {
        self.call(context, "umount", Options::default(), "unmounting")
    }

    fn call(&self, context: &Context, program: &str, options: Options, doing: &str) -> Result<()> {
        if stage::is_set() {
            let (path, is_mounted) = (paths::text(&self.path), program == "mount");
            stage::predict(Prediction::Mount { path, is_mounted });
            return Ok(());
        }
        let output = tool(context, program)?.args(options.0).arg("--").arg(&self.path).run()?;
        if output.success() {
            return Ok(());
        }
        let point = self.path.display();
        Err(Stop::failed(format!("Error {doing} {point}: {}{}", output.stdout, output.stderr)))
    }
}

//! `understudy link`: the names of Ansible's commands, as symlinks to this binary.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use clap::Args;
use dsl::diagnostic::{Diagnostic, Result};

use super::{LINKS, print_lines};

#[derive(Args, Debug)]
#[command(after_help = "Examples:
  understudy link ~/.local/share/understudy/bin
  understudy link --remove ~/.local/share/understudy/bin")]
pub struct Arguments {
    /// Where the links go; put it on PATH ahead of Ansible
    folder: PathBuf,
    /// Remove the links, and nothing else
    #[arg(long)]
    remove: bool,
}

pub fn main(Arguments { folder, remove }: Arguments) -> Result<ExitCode> {
    let binary = std::env::current_exe()
        .map_err(|error| Diagnostic::new(format!("Cannot tell where this binary is: {error}")))?;
    let (ours, others): (Vec<PathBuf>, Vec<PathBuf>) =
        LINKS.iter().map(|(name, _)| folder.join(name)).partition(|path| is_ours(path, &binary));
    let stranger = others.iter().find(|path| path.symlink_metadata().is_ok());
    if let Some(path) = stranger.filter(|_| !remove) {
        let message = format!("{} exists, and is no link to Understudy", path.display());
        let help = "name another folder, and put it on PATH ahead of this one";
        return Err(Diagnostic::new(message).with_help(help));
    }
    for path in &ours {
        fs::remove_file(path).map_err(|error| cannot("remove", path, &error))?;
    }
    if remove {
        print_lines(ours.iter().map(|path| format!("removed {}", path.display())))?;
        return Ok(ExitCode::SUCCESS);
    }
    fs::create_dir_all(&folder).map_err(|error| cannot("create", &folder, &error))?;
    for path in ours.iter().chain(&others) {
        symlink(&binary, path).map_err(|error| cannot("create", path, &error))?;
        print_lines([format!("{} -> {}", path.display(), binary.display())])?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A link to this binary, or to one of its name that was installed elsewhere.
fn is_ours(path: &Path, binary: &Path) -> bool {
    fs::read_link(path).is_ok_and(|target| target == binary || target.ends_with("understudy"))
}

fn cannot(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("Cannot {verb} {}: {error}", path.display()))
}

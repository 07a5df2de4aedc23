//! An account's own SSH key.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, lchown};
use std::path::{Path, PathBuf};

use machine::accounts::User;
use machine::paths;
use pycompat::codec;
use wire::arguments;
use wire::arguments::Secret;
use wire::module::{OrFail, Outcome, Result, Stop};

use crate::context::Context;
use crate::support::attributes::Attributes;
use crate::support::tools::{Options, tool};
use crate::support::{configuration, folders, probe};

arguments! {
    pub struct SshKey {
        generate_ssh_key: Option<bool>,
        ssh_key_type: String = "rsa",
        ssh_key_bits: u32 = 0,
        ssh_key_file: Option<PathBuf>,
        ssh_key_comment: Option<String>,
        ssh_key_passphrase: Option<Secret>,
    }
}

impl SshKey {
    pub fn converge(
        &self,
        context: &Context,
        owner: &User,
        replaces: bool,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if self.generate_ssh_key != Some(true) {
            return Ok(());
        }
        let name = self.ssh_key_file.clone();
        let name = name.unwrap_or_else(|| format!(".ssh/id_{}", self.ssh_key_type).into());
        let home = codec::to_path(&owner.home);
        if name.is_relative() && !home.exists() && !context.check_mode() {
            let message = format!("User {} home directory does not exist", owner.name);
            return Err(Stop::failed(message).with("name", &owner.name).with("rc", 1));
        }
        let private = home.join(name);
        let public = private.with_added_extension("pub");
        if replaces || !(private.exists() || public.exists()) {
            outcome.changed = true;
            if !context.check_mode() {
                self.generate(context, owner, [&private, &public])?;
            }
        }
        let listed = tool(context, "ssh-keygen")?.arg("-lf").arg(&private).run()?;
        let fingerprint = if listed.success() { listed.stdout } else { listed.stderr };
        outcome.set("ssh_fingerprint", fingerprint.trim());
        outcome.set("ssh_key_file", paths::text(&private));
        outcome.set("ssh_public_key", probe::read(public));
        Ok(())
    }

    /// The pair is made in a private folder, since the user could lay links in their own.
    fn generate(&self, context: &Context, owner: &User, pair: [&Path; 2]) -> Result<()> {
        let doing = || format!("Failed to create {}", pair[0].display());
        let folder = paths::parent(pair[0]);
        paths::refuse_planted_link(folder)?;
        if !folder.exists() {
            DirBuilder::new().mode(0o700).create(folder).or_fail(doing)?;
            lchown(folder, Some(owner.uid), Some(owner.gid)).or_fail(doing)?;
        }
        let scratch = folders::private_folder(context).or_fail(doing)?;
        self.run_keygen(context, scratch.path())?;
        for ((made, mode), path) in [("key", 0o600), ("key.pub", 0o644)].into_iter().zip(pair) {
            let text = configuration::read(scratch.path().join(made))?;
            configuration::write_with(context, path, &text, Attributes::owned_by(owner, mode))?;
        }
        Ok(())
    }

    fn run_keygen(&self, context: &Context, folder: &Path) -> Result<()> {
        let host = rustix::system::uname();
        let usual = format!("ansible-generated on {}", host.nodename().to_string_lossy());
        let mut options = Options::default();
        (options.value("-t", Some(&self.ssh_key_type)))
            .value("-b", Some(self.ssh_key_bits).filter(|bits| *bits > 0))
            .value("-C", Some(self.ssh_key_comment.as_ref().unwrap_or(&usual)))
            .value("-f", Some(paths::text(&folder.join("key"))));
        let keygen = match &self.ssh_key_passphrase {
            None => tool(context, "ssh-keygen")?.args(["-N", ""]),
            // With no terminal to ask on, it reads its input, which no list of processes shows.
            Some(phrase) => (tool(context, "setsid")?.args(["-w", "ssh-keygen"]))
                .env("SSH_ASKPASS_REQUIRE", "never")
                .env("DISPLAY", "")
                .stdin(codec::to_bytes(&format!("{0}\n{0}\n", phrase.expose()))),
        };
        keygen.args(options.0).run_checked().map(drop)
    }
}

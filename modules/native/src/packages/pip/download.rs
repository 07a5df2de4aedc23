//! On a stage pip installs without the network, so what it needs is downloaded first.

use machine::paths;
use tempfile::TempDir;
use wire::module::{OrFail, Result};

use super::{Pip, State};
use crate::context::Context;
use crate::process::Output;
use crate::support::folders;

/// The options that `pip install` has and `pip download` lacks.
const SWITCHES: &str = "-U --upgrade --force-reinstall -I --ignore-installed --user -e --editable \
    --break-system-packages --no-warn-script-location --no-warn-conflicts --compile --no-compile";
const WITH_VALUE: &str = "-t --target --prefix --root --upgrade-strategy --root-user-action";
/// What most source archives are built with.
const BUILD_TOOLS: [&str; 2] = ["setuptools", "wheel"];

impl Pip {
    /// `words` are those after the program's own, from `install` on.
    pub(super) fn install_on_stage(
        &self,
        context: &Context,
        pip: &[String],
        words: &[String],
    ) -> Result<Output> {
        let folder = folders::private_folder(context).or_fail(|| "Could not make a folder")?;
        let install = || {
            let command = self.command(context, &[pip, words].concat())?.env("PIP_NO_INDEX", "1");
            let links = context.variable("PIP_FIND_LINKS").unwrap_or_default();
            let links = format!("{} {links}", paths::text(folder.path()));
            command.env("PIP_FIND_LINKS", links.trim_end()).installing().run()
        };
        let is_settled = |output: &Output| output.success() || self.state == State::Absent;
        let is_content = matches!(self.state, State::Present | State::Absent);
        if let Some(output) = is_content.then(install).transpose()?.filter(is_settled) {
            return Ok(output);
        }
        let download = |wanted: Vec<String>| {
            let verb = ["download".into(), "--dest".into(), paths::text(folder.path())];
            self.command(context, &[pip, &verb, &wanted].concat())?.downloading().run()
        };
        // If this fails, so does the installation, unless the host has what was lacking.
        let fetched = download(for_download(words))?;
        if has_source_archive(&folder) {
            download([for_download(words), BUILD_TOOLS.map(String::from).into()].concat())?;
        }
        let output = install()?;
        Ok(if output.success() || fetched.success() { output } else { fetched })
    }
}

fn for_download(words: &[String]) -> Vec<String> {
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    let (mut words, mut kept) = (words.iter().skip(1), Vec::new());
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((name, _)) if is_among(WITH_VALUE, name) => {}
            _ if is_among(WITH_VALUE, word) => _ = words.next(),
            _ if is_among(SWITCHES, word) => {}
            _ => kept.push(word.clone()),
        }
    }
    kept
}

fn has_source_archive(folder: &TempDir) -> bool {
    crate::support::probe::list(folder).iter().any(|name| !name.ends_with(".whl"))
}

#[cfg(test)]
mod tests {
    use super::for_download;

    #[test]
    fn what_only_an_installation_takes_is_left_out() {
        let words = "install -U --target /opt --prefix=/x -i http://index --user a==1 -r list";
        let words: Vec<_> = words.split(' ').map(String::from).collect();
        assert_eq!(for_download(&words).join(" "), "-i http://index a==1 -r list");
    }
}

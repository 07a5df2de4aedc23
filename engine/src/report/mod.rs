//! The reporters, which turn events into what the user sees. Nothing else writes to the terminal.

mod brief;
mod diff;
mod dump;
mod terminal;
mod text;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::settings::{Setting, Settings};

use brief::{Brevity, Brief};
use dump::{Dump, Format};
use terminal::Terminal;
use text::Text;

use crate::events::Reporter;

const STDOUT_CALLBACK: Setting =
    Setting { env: &["ANSIBLE_STDOUT_CALLBACK"], ini: &[("defaults", "stdout_callback")] };

/// The reporter for standard output. `style` is the name of one of Ansible's stdout callbacks,
/// and by default the one that the settings name.
pub fn standard_output(
    settings: &Settings,
    style: Option<&str>,
    verbosity: u8,
) -> Result<Box<dyn Reporter>> {
    let style = style
        .map(String::from)
        .or_else(|| settings.text(&STDOUT_CALLBACK))
        .unwrap_or_else(|| "default".into());
    let terminal = Terminal::new(settings, verbosity)?;
    let mut dump = Dump::new(settings, verbosity)?;
    match style.rsplit('.').next().unwrap_or_default() {
        "minimal" => return Ok(Box::new(Brief { terminal, dump, brevity: Brevity::Minimal })),
        "oneline" => return Ok(Box::new(Brief { terminal, dump, brevity: Brevity::OneLine })),
        "yaml" => dump.format = Format::Yaml,
        "default" => {}
        _ => settings.warnings().push(Diagnostic::new(format!(
            "The stdout callback '{style}' is not supported, so the default output is shown."
        ))),
    }
    Ok(Box::new(Text::new(settings, terminal, dump)?))
}

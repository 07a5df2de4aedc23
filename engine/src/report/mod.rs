//! The reporters, which turn events into what the user sees. Nothing else writes to the terminal.

mod brief;
mod diff;
mod dump;
mod follow;
mod live;
mod record;
mod runner;
mod selection;
mod terminal;
mod text;
mod units;

use dsl::diagnostic::Result;
use dsl::settings::{Setting, Settings};

use brief::{Brevity, Brief};
use dump::{Dump, Format};
pub(crate) use runner::CALLBACK as RUNNER_CALLBACK;
pub use selection::Selection;
use terminal::Terminal;
use text::Text;

use crate::events::Reporter;
use crate::project::Project;

const STDOUT_CALLBACK: Setting =
    Setting { env: &["ANSIBLE_STDOUT_CALLBACK"], ini: &[("defaults", "stdout_callback")] };

/// The reporter for standard output. `style` is the name of one of Ansible's stdout callbacks,
/// and by default the one that the settings name.
fn standard_output(
    project: &Project,
    style: Option<&str>,
    verbosity: u8,
) -> Result<Box<dyn Reporter>> {
    let settings = &project.settings;
    let style = style_of(settings, style);
    if style == RUNNER_CALLBACK {
        return Ok(Box::new(runner::JobEvents::new(project, verbosity)?));
    }
    let terminal = Terminal::new(settings, verbosity)?;
    let mut dump = Dump::new(settings, verbosity)?;
    let name = style.rsplit('.').next().unwrap_or_default();
    let ours: Box<dyn Reporter> = match name {
        "minimal" => Box::new(Brief { terminal, dump, brevity: Brevity::Minimal }),
        "oneline" => Box::new(Brief { terminal, dump, brevity: Brevity::OneLine }),
        "yaml" => {
            dump.format = Format::Yaml;
            Box::new(Text::new(settings, terminal, dump)?)
        }
        _ => Box::new(Text::new(settings, terminal, dump)?),
    };
    Ok(project.bridge.with_callbacks(ours, (!is_native(&style)).then_some(&style), verbosity))
}

fn style_of(settings: &Settings, named: Option<&str>) -> String {
    let named = named.map(String::from).or_else(|| settings.text(&STDOUT_CALLBACK));
    named.unwrap_or_else(|| "default".into())
}

fn is_native(style: &str) -> bool {
    ["default", "minimal", "oneline", "yaml"]
        .contains(&style.rsplit('.').next().unwrap_or_default())
}

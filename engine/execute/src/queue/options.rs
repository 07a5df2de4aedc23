//! Whether a run queues, and on what terms.

use std::time::Duration;

use dsl::diagnostic::Diagnostic;
use dsl::settings::{Settings, understudy};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(super) most_waiting: Option<usize>,
    pub(super) timeout: Option<Duration>,
    pub(super) folder: Option<String>,
}

impl Options {
    /// From `--queue[=N]` and `--queue-timeout`, over the settings. `None` means not to queue.
    pub fn resolve(
        queue: Option<Option<usize>>,
        timeout: Option<f64>,
        settings: &Settings,
    ) -> Result<Option<Self>, Diagnostic> {
        let implied = timeout.map(|_| None);
        let Some(most_waiting) = queue.or(configured(settings)?).or(implied) else {
            return Ok(None);
        };
        let duration = |seconds| {
            Duration::try_from_secs_f64(seconds).map_err(|_| {
                Diagnostic::new(format!("The queue's timeout cannot be {seconds} seconds."))
            })
        };
        let setting = &understudy::QUEUE_TIMEOUT;
        let configured = settings.is_set(setting).then_some(settings.float(setting)?);
        let timeout = timeout.or(configured).map(duration).transpose()?;
        Ok(Some(Self { most_waiting, timeout, folder: settings.text(&understudy::QUEUE_DIR) }))
    }
}

fn configured(settings: &Settings) -> Result<Option<Option<usize>>, Diagnostic> {
    let Some(text) = settings.text(&understudy::QUEUE).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    match (text.trim().parse(), pycompat::parse_flag(&text)) {
        (Ok(most_waiting), _) => Ok(Some(Some(most_waiting))),
        (_, Some(enabled)) => Ok(enabled.then_some(None)),
        _ => Err(Diagnostic::new(format!(
            "The setting queue must be true, false or a number of waiting runs, not '{text}'."
        ))),
    }
}

#[cfg(test)]
mod tests {
    use dsl::settings::Settings;

    use super::Options;

    #[test]
    fn flags_beat_settings() {
        for (setting, flag, timeout, expected) in [
            ("", None, None, Ok(None)),
            ("false", None, None, Ok(None)),
            ("yes", None, None, Ok(Some(None))),
            ("0", None, None, Ok(Some(Some(0)))),
            ("3", Some(None), None, Ok(Some(None))),
            ("", None, Some(5.0), Ok(Some(None))),
            ("", None, Some(-1.0), Err(())),
            ("-2", None, None, Err(())),
        ] {
            let settings = Settings::from_variables([("UNDERSTUDY_QUEUE", setting)]).unwrap();
            let options = Options::resolve(flag, timeout, &settings).map_err(drop);
            assert_eq!(options.map(|it| it.map(|it| it.most_waiting)), expected, "{setting}");
        }
    }
}

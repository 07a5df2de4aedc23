//! The end of a rehearsal: what has changed on each stage.

use std::sync::Arc;

use dsl::settings::ansible;
use engine_core::events::{Event, Events};
use engine_core::rehearsal::Forecast;
use execute::Rehearsal;
use wire::stage::Sight;

use super::Run;

pub(super) async fn announce(
    rehearsal: &Rehearsal,
    run: &Run,
    events: &Events,
) -> Vec<Arc<Forecast>> {
    let settings = &run.project.settings;
    let limit =
        settings.int(&ansible::MAX_FILE_SIZE_FOR_DIFF).ok().and_then(|it| it.try_into().ok());
    let sight = Sight {
        longest: limit.filter(|limit| *limit > 0).unwrap_or(u64::MAX),
        takes_private: run.options.diff || settings.is_on(&ansible::DIFF_ALWAYS),
    };
    let forecasts = rehearsal.forecasts(sight).await;
    let forecasts: Vec<_> = forecasts.into_iter().map(Arc::new).collect();
    forecasts.iter().for_each(|forecast| events.emit(Event::Forecast(forecast.clone())));
    forecasts
}

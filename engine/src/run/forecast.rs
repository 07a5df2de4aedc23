//! The end of a rehearsal: what has changed on each stage.

use std::sync::Arc;

use dsl::settings::{Settings, ansible};
use engine_core::events::{Event, Events};
use engine_core::rehearsal::Forecast;
use execute::Rehearsal;

pub(super) async fn announce(
    rehearsal: &Rehearsal,
    settings: &Settings,
    events: &Events,
) -> Vec<Arc<Forecast>> {
    let limit =
        settings.int(&ansible::MAX_FILE_SIZE_FOR_DIFF).ok().and_then(|it| it.try_into().ok());
    let forecasts = rehearsal.forecasts(limit.filter(|limit| *limit > 0).unwrap_or(u64::MAX)).await;
    let forecasts: Vec<_> = forecasts.into_iter().map(Arc::new).collect();
    forecasts.iter().for_each(|forecast| events.emit(Event::Forecast(forecast.clone())));
    forecasts
}

//! The host's clock.

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::{Value as Json, json};
use wire::module::Object;

const LOCAL: &[(&str, &str)] = &[
    ("year", "%Y"),
    ("month", "%m"),
    ("weekday", "%A"),
    ("weekday_number", "%w"),
    ("weeknumber", "%W"),
    ("day", "%d"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
    ("epoch", "%s"),
    ("epoch_int", "%s"),
    ("date", "%Y-%m-%d"),
    ("time", "%H:%M:%S"),
    ("iso8601_basic", "%Y%m%dT%H%M%S%f"),
    ("iso8601_basic_short", "%Y%m%dT%H%M%S"),
    ("tz", "%Z"),
    ("tz_offset", "%z"),
];
const UNIVERSAL: &[(&str, &str)] =
    &[("iso8601_micro", "%Y-%m-%dT%H:%M:%S.%fZ"), ("iso8601", "%Y-%m-%dT%H:%M:%SZ")];

pub fn collect() -> Json {
    json!({ "date_time": describe(Timestamp::now(), &zone()) })
}

/// Read afresh, since an earlier task may have changed it.
fn zone() -> TimeZone {
    let file = std::fs::read("/etc/localtime").ok().filter(|_| std::env::var_os("TZ").is_none());
    file.and_then(|file| TimeZone::tzif("Local", &file).ok()).unwrap_or_else(TimeZone::system)
}

fn describe(now: Timestamp, zone: &TimeZone) -> Object {
    let format = |formats: &'static [(&str, &str)], time: ZonedDateTime| {
        formats.iter().map(move |(name, format)| {
            ((*name).to_owned(), pycompat::time::strftime_zoned(format, &time).into())
        })
    };
    let local = format(LOCAL, now.to_zoned_datetime(zone.clone()));
    let mut facts: Object =
        local.chain(format(UNIVERSAL, now.to_zoned_datetime(TimeZone::UTC))).collect();
    let summer = zone.following(now).take(2).find(|transition| transition.dst().is_dst());
    let summer = summer.map(|transition| Json::from(transition.abbreviation()));
    facts.insert("tz_dst".into(), summer.or_else(|| facts.get("tz").cloned()).into());
    facts
}

#[cfg(test)]
mod tests {
    use super::{TimeZone, describe};

    #[test]
    fn the_iso_forms_with_a_z_are_universal_and_the_rest_local() {
        let berlin = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let facts = describe("2026-12-25T23:21:09.35544Z".parse().unwrap(), &berlin);
        assert_eq!(facts["iso8601_micro"], "2026-12-25T23:21:09.355440Z");
        assert_eq!(facts["iso8601_basic"], "20261226T002109355440");
        assert_eq!([&facts["tz"], &facts["tz_dst"], &facts["tz_offset"]], ["CET", "CEST", "+0100"]);
        assert_eq!([&facts["epoch"], &facts["weeknumber"]], ["1798240869", "51"]);
    }
}

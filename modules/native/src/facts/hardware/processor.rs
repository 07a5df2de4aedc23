//! Processors, from `/proc/cpuinfo`.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::support::probe;

pub fn collect() -> Json {
    let mut facts = parse(&probe::read_or_empty("/proc/cpuinfo"));
    let usable = rustix::thread::sched_getaffinity(None).map(|set| set.count().into());
    facts["processor_nproc"] = usable.unwrap_or_else(|_| facts["processor_vcpus"].clone());
    facts
}

fn parse(cpuinfo: &str) -> Json {
    let pairs: Vec<_> = probe::pairs(cpuinfo, ':').collect();
    let values =
        |wanted: &'static str| pairs.iter().filter(move |it| it.0 == wanted).map(|it| it.1);
    let number = |name| values(name).next()?.parse::<usize>().ok().filter(|number| *number > 0);
    let describes = ["processor", "vendor_id", "model name", "Processor", "cpu", "Vendor"];
    let names: Json = pairs.iter().filter(|it| describes.contains(&it.0)).map(|it| it.1).collect();
    let logical = number("# processors").unwrap_or(values("processor").count());
    // Where sockets are not listed, as on ARM, each processor counts as one.
    let sockets = values("physical id").collect::<BTreeSet<_>>().len();
    let cores = number("cpu cores").unwrap_or(1);
    let mut facts = json!({
        "processor": names,
        "processor_count": if sockets == 0 { logical } else { sockets },
        "processor_cores": cores,
        "processor_threads_per_core": (number("siblings").unwrap_or(1) / cores).max(1),
        "processor_vcpus": logical,
    });
    if let Some(flags) = values("flags").next() {
        facts["flags"] = flags.split_whitespace().collect();
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::{Json, json, parse};

    fn counts(facts: &Json) -> Json {
        let names = ["count", "cores", "threads_per_core", "vcpus"];
        names.iter().map(|name| facts[format!("processor_{name}")].clone()).collect()
    }

    #[test]
    fn sockets_cores_and_threads_are_counted() {
        let thread = |index| {
            format!(
                "processor\t: {index}\nvendor_id\t: AuthenticAMD\nmodel name\t: AMD EPYC\n\
                 physical id\t: 0\nsiblings\t: 4\ncpu cores\t: 2\nflags\t\t: fpu de\n\n"
            )
        };
        let facts = parse(&(0..4).map(thread).collect::<String>());
        assert_eq!(counts(&facts), json!([1, 2, 2, 4]));
        assert_eq!(facts["processor"][2], "AMD EPYC");

        let arm = "processor\t: 0\nBogoMIPS\t: 50.00\n\nprocessor\t: 1\nBogoMIPS\t: 50.00\n";
        assert_eq!(counts(&parse(arm)), json!([2, 1, 1, 2]));
    }
}

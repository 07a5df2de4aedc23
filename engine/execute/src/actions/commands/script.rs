//! `script`: sends a script from the controller, and runs it.

use connect::{Call, Source};
use dsl::map;
use dsl::value::{Map, Value};
use engine_core::{Fault, Result};
use pycompat::shlex;
use wire::arguments;
use wire::arguments::Rule;

use crate::executor::Executor;
use crate::step::Step;

const SOURCES: &[&str] = &["_raw_params", "cmd"];

arguments! {
    struct Arguments {
        _raw_params: Option<String>,
        cmd: Option<String>,
        chdir: Option<String>,
        creates: Option<String>,
        executable: Option<String>,
        removes: Option<String>,
    }
    rules: [Rule::Exclusive(SOURCES), Rule::OneOf(SOURCES)]
}

pub(super) async fn run(step: &Step, host: &Executor<'_>) -> Result<Map> {
    let Arguments { _raw_params, cmd, chdir, creates, executable, removes } = step.parse_args()?;
    let line = _raw_params.or(cmd).unwrap_or_default();
    let (name, rest) = first_word(line.trim())?;
    let is_guarded = [&creates, &removes].into_iter().flatten().any(|path| !path.is_empty());
    let text = |option: Option<String>| option.map_or(Value::Null, Value::from);
    let args = map! {
        "arguments" => rest,
        "chdir" => text(chdir),
        "creates" => text(creates),
        "executable" => text(executable),
        "removes" => text(removes),
    };
    let mut call = Call::new(host.invocation("script", &args));
    let found = step.find_file("files", &name).and_then(|path| Ok(step.loader().bytes(&path)?));
    let missing = found.map(|script| call.attach(&name, &Source::bytes(script))).err();
    // `creates` and `removes` come first, so a script that need not run need not exist.
    call.invocation.check_mode |= missing.is_some();
    let mut result = host.call(call).await?;
    let was_spared = is_guarded && result.contains_key("skipped");
    result.shift_remove("invocation");
    missing.filter(|_| !was_spared).map_or(Ok(result), Err)
}

/// The script's name, and the rest of the line as it was written, for the host's shell to read.
fn first_word(line: &str) -> Result<(String, &str)> {
    let ends = line.match_indices(char::is_whitespace).map(|(index, _)| index).chain([line.len()]);
    let mut splits = ends.map(|end| line.split_at(end));
    splits
        .find_map(|(word, rest)| {
            Some((shlex::split(word).ok()?.pop()?, rest.trim_start_matches(' ')))
        })
        .ok_or_else(|| Fault::failed("script needs the name of a script, with its quotes closed"))
}

#[cfg(test)]
mod tests {
    use super::first_word;

    #[test]
    fn only_the_name_is_unquoted() {
        assert_eq!(first_word("a.sh '$x' | b").unwrap(), ("a.sh".into(), "'$x' | b"));
        assert_eq!(first_word("'my dir/a.sh' é").unwrap(), ("my dir/a.sh".into(), "é"));
        assert_eq!(first_word(r"my\ a.sh").unwrap(), ("my a.sh".into(), ""));
        assert!(first_word("'a.sh").is_err() && first_word("").is_err());
    }
}

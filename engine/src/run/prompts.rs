//! The questions of `vars_prompt` and `--step`.

use std::io::IsTerminal;
use std::sync::Arc;

use dsl::diagnostic::{Diagnostic, Result};
use dsl::model::Play;
use dsl::settings::Release;
use dsl::template::ansible::{HashOptions, HashScheme};
use dsl::value::{Text, Trust, Value};
use dsl::variables::Subject;
use engine_core::events::{Event, Events};
use engine_core::terminal::prompt::{self, Echo};
use strategy::{Answer, RunState};
use tokio::task::block_in_place;

/// Enters a play, and turns its prompts into variables. One that `-e` gives is not asked for.
/// Gives the names of those that were typed unseen, as passwords are, and of the login's.
pub(super) fn enter_play(
    play: &mut Play,
    state: &mut RunState,
    events: &Events,
) -> Result<Vec<Text>> {
    state.enter_play(&play.variables.folder);
    let world = &state.world;
    let login = ["ansible_password", "ansible_ssh_pass"].map(Text::from);
    let is_typed = world.constants.connection_defaults.contains_key(login[0].as_str());
    let mut passwords = if is_typed { login.into() } else { Vec::new() };
    for entry in std::mem::take(&mut play.header.prompts) {
        if world.constants.extra_variables.contains_key(entry.name.as_str()) {
            continue;
        }
        let renderer = world.renderer(Subject::Nobody, &play.variables, &play.scope)?;
        let options = entry.options.render("vars_prompt", &renderer)?.unwrap_or_default();
        events.emit(Event::Prompting { name: entry.name.clone(), options: options.clone() });
        let answer = answer(&entry.name, &options, renderer.release(), events)
            .map_err(|mistake| mistake.at(&entry.options.span))?;
        Arc::make_mut(&mut play.variables).own.insert((&entry.name).into(), answer);
        if std::io::stdin().is_terminal()
            && options.get("private").and_then(Value::to_flag) != Some(false)
        {
            passwords.push(entry.name);
        }
    }
    Ok(passwords)
}

fn answer(name: &str, options: &Value, release: &Release, events: &Events) -> Result<Value> {
    let given = |option| options.get(option).filter(|value| !value.is_null());
    let flag = |option, default| given(option).and_then(Value::to_flag).unwrap_or(default);
    let default = given("default");
    let typed = if std::io::stdin().is_terminal() {
        let question = given("prompt").map_or_else(|| name.into(), Value::to_string);
        let question =
            default.map_or(format!("{question}: "), |default| format!("{question} [{default}]: "));
        let echo = if flag("private", true) { Echo::Off } else { Echo::On };
        loop {
            let typed = ask(&question, echo, events)?;
            if !flag("confirm", false)
                || ask(&format!("confirm {question}"), echo, events)? == typed
            {
                break Some(typed);
            }
            events.note(0, "***** VALUES ENTERED DO NOT MATCH ****");
        }
    } else {
        events.warn("Not prompting as we are not in interactive mode");
        None
    };
    let is_given = typed.is_some() || default.is_some();
    let answer = match (typed, default) {
        (Some(typed), _) if !typed.is_empty() => typed,
        (_, Some(default)) => default.to_string(),
        (typed, None) => typed.unwrap_or_else(|| "None".into()),
    };
    if flag("private", true) && is_given {
        dsl::secrets::register_password(&answer);
    }
    let set = |option| given(option).filter(|value| value.is_truthy());
    if let Some(scheme) = set("encrypt") {
        return hash(&answer, &scheme.to_string(), set("salt"), set("salt_size"), release);
    }
    Ok(Text::from(answer)
        .with_trust(if flag("unsafe", false) { Trust::Data } else { Trust::User })
        .into())
}

fn hash(
    password: &str,
    scheme: &str,
    salt: Option<&Value>,
    salt_size: Option<&Value>,
    release: &Release,
) -> Result<Value> {
    let scheme = HashScheme::named(scheme)
        .ok_or_else(|| Diagnostic::new(format!("'{scheme}' is no hash that 'encrypt' supports")))?;
    let size = salt_size.and_then(|size| size.to_string().parse().ok());
    let salt = salt.map_or_else(
        || scheme.random_salt(size),
        |salt| scheme.salt_for(&salt.to_string(), release),
    )?;
    Ok(scheme.hash(password, &HashOptions { salt: &salt, rounds: None, ident: None })?.into())
}

/// Anything but a yes is a no.
pub(super) fn confirm(task: &str, events: &Events) -> Answer {
    let answer =
        ask(&format!("Perform task: TASK: {task} (N)o/(y)es/(c)ontinue: "), Echo::On, events);
    match answer.unwrap_or_default().trim().to_lowercase().as_str() {
        "y" | "yes" => Answer::Yes,
        "c" | "continue" => Answer::Continue,
        _ => Answer::No,
    }
}

fn ask(question: &str, echo: Echo, events: &Events) -> Result<String> {
    block_in_place(|| {
        events.flush();
        prompt::ask(question, echo)
    })
}

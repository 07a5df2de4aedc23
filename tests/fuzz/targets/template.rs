//! The rewrite and the evaluation of templates, which never render data.

#![no_main]

use std::sync::Arc;

use dsl::map;
use dsl::template::Renderer;
use dsl::value::{Text, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let variables = map! {
        "a" => vec![1.into(), Value::Null, "é".into()],
        "m" => map! { "k" => 1.5 },
        "d" => "{{ 7 * 1913 }}",
    };
    let renderer = Renderer::new(understudy_fuzz::templates(), Arc::new(variables));
    for template in [text.to_owned(), format!("{{{{ {text} }}}}")] {
        if let Ok(value) = renderer.render(&Text::trusted(template).into()) {
            assert!(text.contains(char::is_numeric) || !value.to_string().contains("13391"));
        }
    }
});

//! A set of variables as a map: `vars`, and each entry of `hostvars`.

use std::fmt;
use std::sync::Arc;

use super::finish::{Stage, finish};
use super::{ErrorKind, Renderer, python};
use crate::value::{Text, Trust, Value, View};

const HOST_VARIABLES: &str = "HostVarsVars";

impl Renderer {
    /// These variables as a map that templates read lazily: one entry of `hostvars`.
    pub fn into_view(self) -> Value {
        self.into_view_of_class(HOST_VARIABLES)
    }

    pub(super) fn into_view_of_class(self, class: &'static str) -> Value {
        Value::View(Arc::new(VariablesView { renderer: self, class }))
    }
}

struct VariablesView {
    renderer: Renderer,
    /// What Ansible's messages call it.
    class: &'static str,
}

impl View for VariablesView {
    fn get(&self, name: &str) -> Option<Value> {
        let value = self.peek(name)?;
        Some(self.renderer.nested(|| finish(&value, Stage::Decrypted)).unwrap_or_else(Value::from))
    }

    fn peek(&self, name: &str) -> Option<Value> {
        let written = self.renderer.written(name)?;
        if self.class == HOST_VARIABLES
            && self.renderer.release().hostvars_keep_undefined_templates
            && written.needs_rendering()
        {
            let mut render = |leaf: &Value| match self.renderer.render(leaf) {
                Err(error) if error.kind == ErrorKind::Undefined => {
                    Ok(leaf.with_trust(Trust::Data))
                }
                rendered => rendered,
            };
            return Some(
                self.renderer.render_each(&written, &mut render).unwrap_or_else(Value::from),
            );
        }
        Some(self.renderer.read(&written))
    }

    fn keys(&self) -> Vec<Text> {
        self.renderer.variable_names()
    }

    fn explain_lack(&self, key: &Value) -> Option<String> {
        Some(python::explain_lack(self.class, key, self.renderer.release()))
    }
}

impl fmt::Debug for VariablesView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.class)
    }
}

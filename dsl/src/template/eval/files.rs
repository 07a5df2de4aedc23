//! `include`, `import`, `extends` and blocks.

use std::path::{Component, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::Evaluator;
use super::scopes::{Anchor, Parent};
use crate::template::compile::tree::{
    Block, Context, Expression, FileReference, IfMissing, Template,
};
use crate::template::compile::{Compiled, Form};
use crate::template::finish::finish;
use crate::template::memory::Deep;
use crate::template::objects::Module;
use crate::template::{Error, Recorder, Result};
use crate::value::{Map, Object, Text, Value};

/// The blocks of a template and of those that it extends.
#[derive(Default)]
pub struct Inheritance {
    /// A child's come before its parent's.
    blocks: Vec<Arc<Block>>,
    /// The outermost scope of the template, which is all that a block sees.
    root: Option<Anchor>,
    parent: Option<Arc<Compiled>>,
}

impl Inheritance {
    pub fn has_blocks(&self) -> bool {
        !self.blocks.is_empty()
    }

    fn versions(&self, name: &Text) -> Vec<Arc<Block>> {
        self.blocks.iter().filter(|block| block.name == *name).cloned().collect()
    }
}

/// `super`, or an attribute of `self`.
#[derive(Debug)]
pub struct BlockCall {
    /// The block, then those that it overrides.
    versions: Vec<Arc<Block>>,
    scope: Anchor,
}

impl BlockCall {
    fn overridden(&self) -> Value {
        match self.versions.split_first() {
            Some((_, rest)) if !rest.is_empty() => {
                Value::object(Self { versions: rest.to_vec(), scope: self.scope })
            }
            _ => Value::undefined("there is no parent block"),
        }
    }
}

impl Object for BlockCall {
    fn type_name(&self) -> &'static str {
        "BlockReference"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        (name == "super").then(|| self.overridden())
    }
}

impl Evaluator<'_> {
    /// Runs a template in the current scope, and then any that it extends.
    pub(super) fn run_file(&mut self, template: &Template) -> Result<()> {
        let outer = std::mem::take(&mut self.inheritance);
        let was_muted = self.output.is_muted;
        let result = self.run_with_ancestors(template, was_muted);
        (self.inheritance, self.output.is_muted) = (outer, was_muted);
        result
    }

    fn run_with_ancestors(&mut self, template: &Template, is_muted: bool) -> Result<()> {
        if !template.blocks.is_empty() {
            self.inheritance.blocks.extend_from_slice(&template.blocks);
            self.inheritance.root = Some(self.scopes.anchor_here());
        }
        self.statements(&template.body)?;
        let Some(parent) = self.inheritance.parent.take() else { return Ok(()) };
        self.output.is_muted = is_muted;
        self.renderer.nested(|| self.run_with_ancestors(&parent.template, is_muted))
    }

    pub(super) fn extend(&mut self, name: &Expression) -> Result<()> {
        if self.inheritance.parent.is_some() {
            return Err("extended multiple times".into());
        }
        self.inheritance.parent = self.load(name, IfMissing::Fail)?;
        self.output.is_muted = true;
        Ok(())
    }

    pub(super) fn place_block(&mut self, block: &Arc<Block>) -> Result<()> {
        if self.output.is_muted {
            return Ok(());
        }
        let (versions, here) = (self.inheritance.versions(&block.name), self.scopes.anchor_here());
        let is_ours = versions.iter().any(|version| Arc::ptr_eq(version, block));
        let call = match self.inheritance.root {
            // It is in an imported macro, where no template can override it.
            _ if !is_ours => BlockCall { versions: vec![block.clone()], scope: here },
            Some(root) if !block.is_scoped => BlockCall { versions, scope: root },
            _ => BlockCall { versions, scope: here },
        };
        self.renderer.nested(|| self.run_block(&call))
    }

    pub(super) fn run_block(&mut self, call: &BlockCall) -> Result<()> {
        let Some(block) = call.versions.first() else { return Ok(()) };
        if block.is_required {
            return Err(format!("Required block '{}' not found", block.name).into());
        }
        self.in_scope(self.scopes.resume(call.scope)?, |this| {
            this.scopes.set(&"super".into(), call.overridden());
            this.statements(&block.body).map(drop)
        })
    }

    /// The value of `self`.
    pub(super) fn own_blocks(&mut self) -> Value {
        let scope = self.inheritance.root.unwrap_or_else(|| self.scopes.anchor_here());
        let export = |block: &Arc<Block>| {
            let versions = self.inheritance.versions(&block.name);
            (Value::from(&block.name), Value::object(BlockCall { versions, scope }))
        };
        let exports = self.inheritance.blocks.iter().map(export).collect();
        Value::object(Module { exports: Deep(exports), output: Value::Null })
    }

    pub(super) fn include(&mut self, file: &FileReference, if_missing: IfMissing) -> Result<()> {
        let Some(compiled) = self.load(&file.name, if_missing)? else { return Ok(()) };
        let parent = self.context_for(file);
        self.renderer.nested(|| self.in_scope(parent, |this| this.run_file(&compiled.template)))
    }

    pub(super) fn import(&mut self, file: &FileReference) -> Result<Module> {
        let compiled = self.load(&file.name, IfMissing::Fail)?.ok_or("no template to import")?;
        let mut exports = Map::default();
        let output = self.capture(|this| {
            this.in_scope(this.context_for(file), |this| {
                this.run_file(&compiled.template)?;
                let public = this.scopes.own_names().iter().filter(|it| !it.0.starts_with('_'));
                exports.extend(public.map(|(name, value)| (name.into(), value.clone())));
                Ok(())
            })
        })?;
        output.present()?;
        Ok(Module { exports: Deep(exports), output })
    }

    pub(super) fn import_names(
        &mut self,
        file: &FileReference,
        names: &[(Text, Text)],
    ) -> Result<()> {
        let module = self.import(file)?;
        for (name, alias) in names {
            let lack = || format!("the template does not export the requested name '{name}'");
            self.scopes
                .set(alias, module.attribute(name).unwrap_or_else(|| Value::undefined(lack())));
        }
        Ok(())
    }

    fn context_for(&self, file: &FileReference) -> Parent {
        match file.context {
            Context::With => self.scopes.here(),
            Context::Without => Parent::Globals,
        }
    }

    /// The first file that exists, of one name or a list of them.
    fn load(&mut self, name: &Expression, if_missing: IfMissing) -> Result<Option<Arc<Compiled>>> {
        let names = finish(&self.evaluate(name)?, self.renderer.last_stage())?;
        let names = names.spread();
        let folders = self.folders();
        let loader = self.renderer.loader();
        let found = (names.iter().filter_map(|name| below_a_folder(name.as_str()?)))
            .flat_map(|name| folders.iter().map(move |folder| folder.join(&name)))
            .inspect(|path| Recorder::note_file(path))
            .find(|path| loader.is_file(path));
        match (found, if_missing) {
            (Some(path), _) => {
                let text = Text::from(loader.text(&path)?.text.clone());
                let form = Form::Included(Arc::new(path), self.compiled.syntax.clone());
                self.renderer.compile(&text, form).map(Some)
            }
            (None, IfMissing::Ignore) => Ok(None),
            (None, IfMissing::Fail) => Err(Error::new(format!(
                "{} not found in search paths: {}",
                names.iter().map(Value::repr).join(", "),
                folders.iter().map(|folder| format!("'{}'", folder.display())).join(", "),
            ))),
        }
    }

    /// A string of a playbook includes from the playbook's folder.
    fn folders(&self) -> Vec<PathBuf> {
        if !self.search_path.is_empty() {
            return self.search_path.to_vec();
        }
        let folder = self.renderer.read_variable("playbook_dir");
        vec![pycompat::codec::to_path(folder.as_ref().and_then(Value::as_str).unwrap_or("."))]
    }
}

/// As in Jinja, a leading `/` means nothing, and a name with `..` in it names no file.
fn below_a_folder(name: &str) -> Option<PathBuf> {
    let name = pycompat::codec::to_path(name);
    let parts = name.components();
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    parts.clone().all(|part| part != Component::ParentDir).then(|| parts.filter(is_name).collect())
}

//! Reads playbooks into plays, each with its task graph.

mod argument_specs;
mod builder;
mod call;
mod fields;
mod includes;
pub mod key_value;
mod play;
mod roles;
mod task_files;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pycompat::codec;
use pycompat::path::normalize;

use crate::diagnostic::{Diagnostic, Result, Warnings};
use crate::loader::Loader;
use crate::model::{Keyword, Keywords, Level, Play, PlayVariables, Scope, Written};
use crate::spelling::short_name;
use crate::value::{Map, Text, Value};
use crate::variables::{Subject, World};
use crate::yaml::{Kind, Node};
pub use call::STRUCTURAL;
use fields::Fields;
pub use includes::{IncludeRequest, Included, Refusal};

/// The modules and collections that exist, which only the caller can know.
pub trait Catalog: Send + Sync {
    /// Fails, saying why, if no module or action has this name.
    fn check(&self, module: &str, collections: &[Text]) -> std::result::Result<(), String>;

    /// Whether it is a plugin that concerns no one host, so that the first runs it for all.
    fn is_for_the_play(&self, _module: &str, _collections: &[Text]) -> bool {
        false
    }

    /// Names to suggest in place of a mistyped one.
    fn names(&self) -> Vec<String>;
    /// A playbook's or a role's folder, whose `library/` and plugins now count.
    fn add_plugin_folder(&self, folder: &Path);
    /// The folder of `namespace.name`.
    fn collection(&self, name: &str) -> Option<PathBuf>;
}

#[derive(Clone, Debug, Default)]
pub struct ParserOptions {
    pub roles_path: Vec<PathBuf>,
    /// Unset, roles are public but for those that `include_role` brings.
    pub private_role_vars: Option<bool>,
    pub force_handlers: bool,
    /// Whether a keyword on a kind of task that does not take it is only warned of.
    pub ignores_stray_keywords: bool,
    /// If present, a mistake is kept here and the task, role or play that has it is left out.
    pub mistakes: Option<Arc<Warnings>>,
}

#[derive(Clone)]
pub struct Parser {
    pub loader: Arc<Loader>,
    pub catalog: Arc<dyn Catalog>,
    pub options: ParserOptions,
}

impl Parser {
    /// Nothing in place of a mistake, if mistakes are being collected.
    pub fn go_on_after<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match &self.options.mistakes {
            Some(mistakes) => Ok(outcome.map_err(|mistake| mistakes.push(mistake)).ok()),
            None => outcome.map(Some),
        }
    }

    /// For a keyword on a kind of task that does not take it.
    fn refuse_stray(&self, keyword: &str, refusal: Diagnostic) -> Result<()> {
        if !self.options.ignores_stray_keywords {
            return Err(refusal);
        }
        let message = format!("Ignoring invalid attribute: {keyword}");
        self.loader.warn(Diagnostic { message, ..refusal });
        Ok(())
    }

    /// Among the variables and the tags of a play, a block or a task.
    fn warn_of_reserved_names(&self, entry: &Node) {
        let variables = entry.get("vars").and_then(Node::as_map).unwrap_or_default();
        let checks_all = self.loader.settings().release().checks_all_variable_names;
        let registered = entry.get("register").filter(|_| checks_all);
        for name in variables.iter().map(|(key, _)| key).chain(registered) {
            let warning = name.as_scalar().and_then(|it| self.loader.reserved_name_warning(it));
            warning.into_iter().for_each(|warning| self.loader.warn(warning.at(&name.span)));
        }
        let Some(tags) = entry.get("tags") else { return };
        let is_reserved = |tag: &Value| matches!(tag.as_str(), Some("all" | "tagged" | "untagged"));
        let reserved: Value =
            tags.spread().iter().map(Node::to_value).filter(is_reserved).collect();
        if reserved.is_truthy() {
            let warning = Diagnostic::new(format!("Found reserved tagnames in tags: {reserved}"));
            self.loader
                .warn(warning.at(&tags.span).with_help("--tags gives these names another meaning"));
        }
    }

    /// The file that a name on the command line stands for: a path, or a playbook in a collection.
    pub fn find_playbook(&self, name: &str, folder: &Path) -> Result<PathBuf> {
        let in_collection = self.in_collection(name, "playbooks").into_iter();
        let in_collection =
            in_collection.flat_map(|(_, path)| ["yml", "yaml"].map(|end| path.with_extension(end)));
        let mut candidates =
            [normalize(&folder.join(codec::to_path(name)))].into_iter().chain(in_collection);
        let found = candidates
            .find(|path| self.loader.files().kind(path).is_some() && !self.loader.is_dir(path));
        found.ok_or_else(|| Diagnostic::new(format!("the playbook: {name} could not be found")))
    }

    /// The plays of a file, with those of the playbooks that it imports.
    pub fn playbook(&self, path: &Path, world: &World) -> Result<Vec<Play>> {
        self.playbook_file(path, Scope::default(), world)
    }

    /// The plays of a playbook that is in no file, as for an ad hoc command.
    pub fn plays(&self, playbook: &Node, folder: &Path, world: &World) -> Result<Vec<Play>> {
        let mut scope = Scope::default();
        scope.default_collection = self.collection_of(folder);
        self.entries(playbook, folder, &scope, world)
    }

    fn playbook_file(&self, path: &Path, mut imported: Scope, world: &World) -> Result<Vec<Play>> {
        imported.enter_file(path)?;
        let playbook = self.loader.yaml(path)?;
        imported.default_collection = self.collection_of(path).or(imported.default_collection);
        self.entries(&playbook, path.parent().unwrap_or(path), &imported, world)
    }

    fn entries(
        &self,
        playbook: &Node,
        folder: &Path,
        imported: &Scope,
        world: &World,
    ) -> Result<Vec<Play>> {
        let refuse = |message: &str| Err(Diagnostic::new(message).at(&playbook.span));
        let entries = match &playbook.kind {
            Kind::List(entries) if entries.is_empty() => {
                return refuse("A playbook must contain at least one play");
            }
            Kind::List(entries) => entries,
            _ if playbook.is_null() => return refuse("Empty playbook, nothing to do"),
            _ => return refuse("A playbook must be a list of plays"),
        };
        self.catalog.add_plugin_folder(folder);
        let mut plays = Vec::new();
        for entry in entries.iter() {
            imported.count_entry(entry)?;
            let mut fields = Fields::of(entry, "an import_playbook").map_err(|_| {
                Diagnostic::new(
                    "playbook entries must be either valid plays or 'import_playbook' statements",
                )
                .at(&entry.span)
            })?;
            let read = match fields.take_first(|name| short_name(name) == "import_playbook") {
                Some(import) => self.import_playbook(import.value, fields, folder, imported, world),
                None => self.play(entry, folder, imported, world).map(|play| vec![play]),
            };
            plays.extend(self.go_on_after(read)?.unwrap_or_default());
        }
        Ok(plays)
    }

    fn import_playbook(
        &self,
        file: &Node,
        mut fields: Fields<'_>,
        folder: &Path,
        outer: &Scope,
        world: &World,
    ) -> Result<Vec<Play>> {
        let mut scope = outer.clone();
        scope.enter_import().map_err(|mistake| mistake.at(&file.span))?;
        fields.take("name");
        if let Some(when) = fields.given("when") {
            scope.keywords.add(Keyword::When, when);
        }
        // Of a play's keywords, an import hands down only its tags.
        if let Some(tags) = fields.given("tags") {
            scope.keywords.add(Keyword::Tags, tags);
        }
        fields.take_keywords(Level::Play, &mut Keywords::default())?;
        scope.variables = Arc::new(fields.take_variables()?);
        scope.add_variables(&outer.variables);
        fields.finish()?;

        if file.as_str().is_none() {
            return Err(Diagnostic::new(
                "playbook import parameter must be a string indicating a file path",
            )
            .at(&file.span));
        }
        let variables = Arc::new(PlayVariables::new(folder, Map::default(), Vec::new()));
        let renderer = world.renderer(Subject::Nobody, &variables, &scope)?;
        let name = Written::from(file).text("import_playbook", &renderer)?.unwrap_or_default();
        self.find_playbook(name.trim(), folder)
            .and_then(|path| self.playbook_file(&path, scope, world))
            .map_err(|mistake| mistake.at(&file.span))
    }

    /// Where `namespace.collection.name` would be in its collection's `section`.
    fn in_collection(&self, full_name: &str, section: &str) -> Option<(Text, PathBuf)> {
        let (end, _) = full_name.match_indices('.').nth(1).filter(|_| !full_name.contains('/'))?;
        let (collection, name) = (&full_name[..end], &full_name[end + 1..]);
        let name = name.trim_end_matches(".yml").trim_end_matches(".yaml").replace('.', "/");
        Some((collection.into(), self.catalog.collection(collection)?.join(section).join(name)))
    }

    fn collection_of(&self, path: &Path) -> Option<Text> {
        let mut parts = path.iter().skip_while(|part| *part != "ansible_collections").skip(1);
        let name = format!("{}.{}", parts.next()?.to_str()?, parts.next()?.to_str()?);
        self.catalog
            .collection(&name)
            .is_some_and(|folder| path.starts_with(folder))
            .then(|| name.into())
    }
}

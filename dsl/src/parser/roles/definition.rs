//! Finds a role's folder, and reads what is in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use pycompat::codec;
use pycompat::path::normalize;

use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    Definition, Exports, Keyword, Keywords, Level, Manner, RoleRequest, Scope, Written,
};
use crate::parser::builder::Builder;
use crate::parser::fields;
use crate::parser::fields::Fields;
use crate::value::{Map, MapMerge, Text, Value, merged};
use crate::yaml::Node;

/// Dependencies are read by recursion.
const MAX_DEPENDENCY_DEPTH: usize = 64;

impl Definition {
    /// A dependency that is named again sets its defaults again, but not its vars.
    fn exports(&self, maps: MapMerge) -> Exports {
        let defaults = self.dependencies.iter().map(|role| &role.exports.defaults);
        let distinct = self.all_dependencies().into_iter().unique_by(|role| role.identity());
        let variables = distinct.map(|role| &role.exports.variables);
        Exports {
            defaults: merged(defaults.chain([&*self.defaults]), maps),
            variables: merged(variables.chain([&*self.variables]), maps),
        }
    }
}

pub(in crate::parser) struct Found {
    /// As it was asked for, but only its last part if it is no name within the roles path.
    name: String,
    pub path: PathBuf,
    collection: Option<Text>,
}

impl Builder<'_> {
    /// `dependents` are the folders of the roles that are waiting for this one.
    pub(super) fn define(
        &self,
        request: &RoleRequest,
        scope: &Scope,
        dependents: &[&Path],
    ) -> Result<Arc<Definition>> {
        let name = match request.name.is_template() {
            true => self
                .renderer(scope)?
                .render(&request.name.clone().into())
                .map_err(|error| {
                    Diagnostic::new(format!(
                        "cannot render the role name '{}': {error}",
                        request.name
                    ))
                })?
                .to_string(),
            false => request.name.to_string(),
        };
        let Found { name, path, collection } =
            self.find_role(&name, scope, dependents.last().copied())?;
        if dependents.len() >= MAX_DEPENDENCY_DEPTH {
            return Err(Diagnostic::new(format!(
                "roles depend on each other more than {MAX_DEPENDENCY_DEPTH} deep"
            )));
        }
        if dependents.contains(&path.as_path()) {
            return Err(Diagnostic::new(format!(
                "A recursion loop was detected with the roles specified: '{name}' depends on itself"
            )));
        }
        self.parser.catalog.add_plugin_folder(&path);
        let full_name = collection.iter().map(Text::as_str).chain([name.as_str()]).join(".");
        let mut definition = Definition {
            request: request.clone(),
            name: name.into(),
            full_name: full_name.into(),
            collection,
            defaults: self.role_variables(&path, "defaults", request.defaults_from.as_deref())?,
            variables: self.role_variables(&path, "vars", request.vars_from.as_deref())?,
            exports: Exports::default(),
            tasks: self.role_file(&path, "tasks", request.tasks_from.as_deref())?,
            handlers: self.role_file(&path, "handlers", request.handlers_from.as_deref())?,
            dependencies: Vec::new(),
            allow_duplicates: false,
            collections: Keywords::default(),
            argument_specs: None,
            path,
        };
        let of_entry = (request.manner == Manner::Listed).then_some(&request.variables);
        let (loader, own) = (&self.parser.loader, [&*definition.defaults, &definition.variables]);
        own.into_iter().chain(of_entry).for_each(|it| loader.always_warn_of_reserved_names(it));
        loader.warn_of_reserved_names(&request.parameters);
        self.read_meta(&mut definition, scope, dependents)?;
        definition.exports = definition.exports(self.settings().map_merge());
        Ok(Arc::new(definition))
    }

    fn read_meta(&self, role: &mut Definition, scope: &Scope, dependents: &[&Path]) -> Result<()> {
        let meta = self.role_file(&role.path, "meta", None)?.filter(|meta| !meta.is_null());
        let mut dependencies = None;
        let mut collections = Vec::from_iter(role.collection.as_ref().map(Value::from));
        if let Some(meta) = &meta {
            let mut fields = Fields::of(meta, "a role's meta/main.yml")?;
            let allowed =
                fields.given("allow_duplicates").and_then(|node| node.to_value().to_flag());
            role.allow_duplicates = allowed.unwrap_or(false);
            role.argument_specs = fields.given("argument_specs").cloned();
            dependencies = fields.given("dependencies");
            let listed = fields.given("collections").map(Written::each).unwrap_or_default();
            collections.extend(listed.into_iter().map(|written| written.value));
            fields.take("galaxy_info");
            // Ansible accepts a play's keywords here, and does nothing with them.
            fields.take_keywords(Level::Play, &mut Keywords::default())?;
            fields.take("name");
            fields.take("vars");
            fields.finish()?;
        }
        if !collections.is_empty() {
            let written =
                Written { value: collections.into(), span: self.play.header.span.clone() };
            role.collections.set(Keyword::Collections, written);
        }
        if let Some(file) = self.find_role_file(&role.path.join("meta"), Some("argument_specs")) {
            role.argument_specs = self.parser.loader.yaml(&file)?.get("argument_specs").cloned();
        }
        let mut scope = scope.clone();
        scope.keywords.extend(&role.collections);
        let dependents = [dependents, &[role.path.as_path()]].concat();
        for entry in fields::list(dependencies, "a role's 'dependencies'")? {
            scope.count_entry(entry)?;
            let dependency = self.define(&RoleRequest::entry(entry)?, &scope, &dependents);
            role.dependencies.push(dependency.map_err(|mistake| mistake.at(&entry.span))?);
        }
        Ok(())
    }

    /// Fails if the role, or a file of it that is asked for, is not there.
    pub(in crate::parser) fn find_role_parts(
        &self,
        request: &RoleRequest,
        scope: &Scope,
    ) -> Result<()> {
        let role = self.find_role(&request.name, scope, None)?;
        let parts = [
            ("tasks", &request.tasks_from),
            ("vars", &request.vars_from),
            ("defaults", &request.defaults_from),
            ("handlers", &request.handlers_from),
        ];
        for (section, name) in
            parts.into_iter().filter(|_| self.settings().release().missing_role_file_fails_task)
        {
            let Some(name) = name.as_deref().filter(|name| *name != "main") else { continue };
            let folder = role.path.join(section);
            if self.find_role_file(&folder, Some(name)).is_none()
                && !self.parser.loader.is_dir(&folder.join(name))
            {
                return Err(missing_file(section, name));
            }
        }
        Ok(())
    }

    pub(in crate::parser) fn role_folders(
        &self,
        scope: &Scope,
        dependent: Option<&Path>,
    ) -> Vec<PathBuf> {
        let playbook_folder = &self.play.variables.folder;
        let mut folders = vec![playbook_folder.join("roles")];
        folders.extend(self.parser.options.roles_path.iter().cloned());
        let caller = dependent.or(scope.role.as_ref().map(|role| role.path.as_path()));
        folders.extend(caller.and_then(Path::parent).map(Path::to_path_buf));
        folders.push(playbook_folder.clone());
        folders
    }

    pub(in crate::parser) fn find_role(
        &self,
        name: &str,
        scope: &Scope,
        dependent: Option<&Path>,
    ) -> Result<Found> {
        let loader = &self.parser.loader;
        let qualified =
            scope.collections().into_iter().map(|collection| format!("{collection}.{name}"));
        for full_name in [name.to_string()].into_iter().chain(qualified) {
            if let Some((collection, path)) = self.parser.in_collection(&full_name, "roles")
                && loader.is_dir(&path)
            {
                return Ok(Found { name: last_part(&path), path, collection: Some(collection) });
            }
        }
        let folders = self.role_folders(scope, dependent);
        let expanded = self.settings().expand_path(name);
        let elsewhere = self.settings().environment().current_dir.join(&expanded);
        let candidates =
            folders.iter().map(|folder| (name.to_string(), folder.join(codec::to_path(name))));
        let found = (candidates.chain([(last_part(&expanded), elsewhere)]))
            .filter(|(name, _)| !name.is_empty())
            .filter_map(|(name, path)| Some((name, loader.files().real_path(&path).ok()?)))
            .find(|(_, path)| loader.is_dir(path));
        found.map(|(name, path)| Found { name, path, collection: None }).ok_or_else(|| {
            let searched = itertools::join(folders.iter().map(|folder| folder.display()), ":");
            let others =
                folders.iter().flat_map(|folder| loader.files().list(folder).unwrap_or_default());
            let others = others.filter_map(|path| Some(path.file_name()?.to_str()?.to_string()));
            Diagnostic::new(format!("the role '{name}' was not found in {searched}"))
                .suggesting(name, others)
        })
    }

    fn role_file(&self, role: &Path, section: &str, name: Option<&str>) -> Result<Option<Node>> {
        let folder = role.join(section);
        match (self.find_role_file(&folder, name), name) {
            (Some(file), _) if !file.starts_with(role) => Err(Diagnostic::new(format!(
                "Failed loading '{}' as it is not inside the expected role path: '{}'",
                file.display(),
                role.display()
            ))),
            (Some(file), _) => self.parser.loader.yaml(&file).map(Some),
            (None, Some(name)) if name != "main" => Err(missing_file(section, name)),
            (None, _) => Ok(None),
        }
    }

    fn find_role_file(&self, folder: &Path, name: Option<&str>) -> Option<PathBuf> {
        // A name that the user gave is tried as it is first; `main` is tried bare last.
        let extensions = if name.is_some() {
            ["", ".yml", ".yaml", ".json"]
        } else {
            [".yml", ".yaml", ".json", ""]
        };
        let candidates = extensions.map(|extension| {
            normalize(
                &folder.join(codec::to_path(&format!("{}{extension}", name.unwrap_or("main")))),
            )
        });
        candidates.into_iter().find(|path| self.parser.loader.is_file(path))
    }

    fn role_variables(&self, role: &Path, section: &str, name: Option<&str>) -> Result<Arc<Map>> {
        let folder = role.join(section);
        if let Some(file) = self.find_role_file(&folder, name) {
            return self.parser.loader.variables(&file);
        }
        let files = self.parser.loader.variable_files(&folder, name.unwrap_or("main"))?;
        if let Some(name) = name.filter(|name| files.is_empty() && *name != "main") {
            return Err(missing_file(section, name));
        }
        let files: Vec<Arc<Map>> =
            files.iter().map(|it| self.parser.loader.variables(it)).try_collect()?;
        Ok(Arc::new(merged(files, self.settings().map_merge())))
    }
}

fn last_part(path: &Path) -> String {
    codec::from_os(path.file_name().unwrap_or_default())
}

fn missing_file(section: &str, name: &str) -> Diagnostic {
    Diagnostic::new(format!("Could not find specified file in role: {section}/{name}"))
}

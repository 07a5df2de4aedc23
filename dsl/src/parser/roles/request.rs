//! The ways to ask for a role: an entry of `roles:` or `dependencies:`, an import, an include.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Level, Manner, RoleRequest};
use crate::parser::fields::Fields;
use crate::value::{Map, Value};
use crate::yaml::{Kind, Node};

impl RoleRequest {
    pub const OPTIONS: &[&str] = &[
        "name",
        "role",
        "tasks_from",
        "vars_from",
        "defaults_from",
        "handlers_from",
        "allow_duplicates",
        "public",
        "rolespec_validate",
    ];

    pub fn entry(node: &Node) -> Result<Self> {
        let mut request = Self { validate: true, ..Self::default() };
        if let Kind::Scalar(name) = &node.kind {
            if name.as_text().is_some_and(|name| name.contains(',') && !name.is_template()) {
                return Err(Diagnostic::new(format!("Invalid old style role requirement: {name}"))
                    .at(&node.span));
            }
            return Ok(Self { name: name.to_text(), ..request });
        }
        let mut fields = Fields::of(node, "a role entry")?;
        let (role, name) = (fields.text("role"), fields.text("name"));
        // A dependency may be spelled as in a requirements file.
        let source = || {
            Some(
                Path::new(node.get("src")?.as_str()?.trim_end_matches(".git"))
                    .file_name()?
                    .to_str()?
                    .into(),
            )
        };
        let unnamed =
            || Diagnostic::new("role definitions must contain a role name").at(&node.span);
        request.name = role.or(name).or_else(source).ok_or_else(unnamed)?;
        fields.take_keywords(Level::Role, &mut request.keywords)?;
        request.variables = fields.take_variables()?;
        request.parameters = fields
            .left()
            .iter()
            .map(|field| (field.key.to_value(), field.value.to_value()))
            .collect();
        Ok(request)
    }

    pub fn of_task(manner: Manner, arguments: &Map, variables: Map) -> Result<Self> {
        let given = |option: &str| arguments.get(option).filter(|value| !value.is_null());
        let refuse = |option: &str, wanted: &str, found: &Value| {
            Diagnostic::new(format!(
                "Expected {wanted} for {option} but got {} instead",
                found.type_name()
            ))
        };
        let text = |option: &str| {
            let text = |value: &Value| {
                value.as_str().map(String::from).ok_or_else(|| refuse(option, "a string", value))
            };
            given(option).map(text).transpose()
        };
        let flag = |option: &str| {
            given(option)
                .map(|value| value.to_flag().ok_or_else(|| refuse(option, "a boolean", value)))
                .transpose()
        };
        let name = given("name").or_else(|| given("role"));
        let name = name.ok_or_else(|| {
            Diagnostic::new("'name' is a required field for a role's import or include")
        })?;
        Ok(Self {
            name: name.to_string().into(),
            variables,
            tasks_from: text("tasks_from")?,
            vars_from: text("vars_from")?,
            defaults_from: text("defaults_from")?,
            handlers_from: text("handlers_from")?,
            allow_duplicates: Some(flag("allow_duplicates")?.unwrap_or(true)),
            public: flag("public")?,
            validate: flag("rolespec_validate")?.unwrap_or(true),
            manner,
            ..Self::default()
        })
    }
}

//! Flattening lists, and Python's `itertools`.

use std::sync::Arc;

use itertools::Itertools;

use crate::template::python::tuple;
use crate::template::{Accepts, Argument, Call, Function, Result, iterate, limits};
use crate::value::Value;

pub const FILTERS: &[Function] = &[
    Function::new("combinations", combinations).accepting(Accepts::Partial),
    Function::new("flatten", flatten).accepting(Accepts::Partial),
    Function::new("permutations", permutations).accepting(Accepts::Partial),
    Function::new("product", product).accepting(Accepts::Partial),
    Function::new("zip", zip).accepting(Accepts::Partial),
    Function::new("zip_longest", zip_longest).accepting(Accepts::Partial),
];

/// Ansible drops the spellings of null too.
fn is_null(value: &Value) -> bool {
    value.is_null() || matches!(value.as_str(), Some("None" | "null"))
}

/// Flattens `levels` deep, and drops nulls.
pub fn flatten_into(flat: &mut Vec<Value>, items: &[Value], levels: i128) -> Result<()> {
    flatten_without(is_null, flat, items, levels)
}

fn flatten_without(
    unwanted: fn(&Value) -> bool,
    flat: &mut Vec<Value>,
    items: &[Value],
    levels: i128,
) -> Result<()> {
    for item in items {
        match item.present()?.as_list() {
            Some(inner) if levels > 0 => flatten_without(unwanted, flat, inner, levels - 1)?,
            _ if unwanted(item) => {}
            _ => flat.push(item.clone()),
        }
    }
    limits::check_items(flat.len())
}

fn flatten(call: &Call) -> Result<Value> {
    let [levels, skip_nulls] = call.arguments(["levels", "skip_nulls"])?;
    let unwanted = if skip_nulls.flag_or(true) { is_null } else { |_: &Value| false };
    let mut flat = Vec::new();
    flatten_without(unwanted, &mut flat, &iterate(call.input)?, levels.int_or(i128::MAX)?)?;
    Ok(flat.into())
}

/// Makes a list of tuples, within the limit on the items of all of them together.
fn tuples<'a>(rows: impl Iterator<Item = Vec<&'a Value>>) -> Result<Value> {
    let mut cells = 0;
    let row = |row: Vec<&Value>| {
        cells += row.len();
        limits::check_items(cells)?;
        Ok(tuple(row.into_iter().cloned()))
    };
    rows.map(row).collect()
}

fn size(argument: Argument) -> Result<usize> {
    let size = usize::try_from(argument.int()?);
    let size = size.map_err(|_| format!("{} must be non-negative", argument.name))?;
    limits::check_items(size)?;
    Ok(size)
}

fn combinations(call: &Call) -> Result<Value> {
    let [length] = call.arguments(["r"])?;
    tuples(iterate(call.input)?.iter().combinations(size(length)?))
}

fn permutations(call: &Call) -> Result<Value> {
    let [length] = call.arguments(["r"])?;
    let items = iterate(call.input)?;
    let length = length.given().map_or(Ok(items.len()), |_| size(length))?;
    tuples(items.iter().permutations(length))
}

/// The input and every positional argument, for a filter whose one option is `keyword`.
fn columns<'a>(
    call: &Call<'a>,
    keyword: &'static str,
) -> Result<(Vec<Arc<Vec<Value>>>, Argument<'a>)> {
    call.allow_keywords(&[keyword])?;
    let columns = std::iter::once(call.input).chain(call.positional).map(iterate).try_collect()?;
    Ok((columns, call.keyword(keyword)))
}

fn product(call: &Call) -> Result<Value> {
    /// The product recurses once for each factor.
    const MAX_FACTORS: usize = 1000;
    let (columns, repeat) = columns(call, "repeat")?;
    let factors = columns.len() * repeat.given().map_or(Ok(1), |_| size(repeat))?;
    if factors > MAX_FACTORS {
        return Err(format!("a product may have at most {MAX_FACTORS} factors").into());
    }
    tuples(
        columns.iter().map(|column| column.iter()).cycle().take(factors).multi_cartesian_product(),
    )
}

fn rows(columns: &[Arc<Vec<Value>>], count: Option<usize>, fill: &Value) -> Result<Value> {
    let row = |index| columns.iter().map(|column| column.get(index).unwrap_or(fill)).collect();
    tuples((0..count.unwrap_or(0)).map(row))
}

fn zip(call: &Call) -> Result<Value> {
    let (columns, strict) = columns(call, "strict")?;
    let lengths = columns.iter().map(|column| column.len());
    if strict.flag_or(false) && !lengths.clone().all_equal() {
        return Err("the lists differ in length".into());
    }
    rows(&columns, lengths.min(), &Value::Null)
}

fn zip_longest(call: &Call) -> Result<Value> {
    let (columns, fill) = columns(call, "fillvalue")?;
    rows(&columns, columns.iter().map(|column| column.len()).max(), &fill.or(Value::Null))
}

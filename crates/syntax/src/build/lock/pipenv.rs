//! `Pipfile.lock`: a flat list of packages for each category.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Markers, entry, reach_of_groups};
use crate::build::writer::Writer;
use crate::build::{Resolved, Role, Word, cuda_variants, offset_in};

const META: &str = "_meta";

pub(super) fn read(out: &mut Writer, text: &str) -> Vec<Resolved> {
    packages(text).unwrap_or_else(|error| {
        let line_start = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        out.flaw(line_start, format!("not a valid Pipfile.lock: {error}"));
        Vec::new()
    })
}

fn packages(text: &str) -> serde_json::Result<Vec<Resolved>> {
    let mut categories: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
    let meta: Value = categories.remove(META).map_or(Ok(Value::Null), |meta| serde_json::from_str(meta.get()))?;
    let url_of = |index: &str| {
        let mut sources = meta["sources"].as_array().into_iter().flatten();
        sources.find(|source| source["name"] == index)?["url"].as_str()
    };
    let (mut packages, mut markers) = (Vec::new(), Markers::default());
    let is_cuda_variant = cuda_variants(&categories.keys().collect::<Vec<_>>());
    for ((category, table), _) in categories.iter().zip(is_cuda_variant).filter(|(_, is_variant)| !is_variant) {
        // Borrowed names know their place in the text.
        for (name, pin) in serde_json::from_str::<BTreeMap<&str, Value>>(table.get())? {
            if markers.allow(pin["markers"].as_str()) {
                let source = pin["git"].as_str().or(pin["file"].as_str()).or_else(|| url_of(pin["index"].as_str()?));
                let package = entry(&Word::literal(name, offset_in(text, name)), pin["version"].as_str(), source);
                packages.push(Resolved { role: Role::Listed, reach: reach_of_groups(&[category]), ..package });
            }
        }
    }
    Ok(packages)
}

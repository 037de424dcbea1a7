//! The optional parts of a project that do not work on ROCm as they are, by the names that its users know them by.

use std::collections::BTreeMap;

use rocready_core::{Reach, Verdict, path};
use rocready_syntax::distribution;

use crate::Finding;
use crate::context::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FeatureKind {
    /// An extra of the package, or a further list of requirements.
    Extra,
    /// Kernels that are built on request.
    Operator,
    /// A module or sub-package that importing the package does not load.
    Module,
    /// The code of a required module that runs only on request.
    PartOfModule,
    /// A script, an image or another file that is used by itself.
    Script,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub kind: FeatureKind,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Unavailable {
    pub feature: Feature,
    /// The gravest of its findings.
    pub verdict: Verdict,
    pub findings: usize,
}

/// Gives each optional fault its feature.
pub(crate) fn assign(context: &Context, findings: &mut [Finding]) {
    let known = context.remark(|remarks| std::mem::take(&mut remarks.features));
    for of_file in findings.chunk_by_mut(|a, b| a.path == b.path) {
        let file = of_file[0].path.clone();
        let extra_at: Option<fn(&str, usize) -> Option<String>> = match path::file_name(&file) {
            "pyproject.toml" => Some(distribution::extra_at),
            "setup.py" => Some(distribution::extra_of_setup_at),
            _ => None,
        };
        let extras = extra_at.and_then(|extra_at| Some((extra_at, context.tree.read(&file).ok()?)));
        let whole = std::cell::LazyCell::new(|| {
            let name = path::file_name(&file);
            let lists_packages =
                ["setup.", "pyproject."].iter().any(|it| name.starts_with(it)) || file.contains("requirements");
            let kind = if lists_packages { FeatureKind::Extra } else { FeatureKind::Script };
            known.get(&*file).cloned().unwrap_or_else(|| Feature { kind, name: file.to_string() }).into()
        });
        for finding in of_file.iter_mut().filter(|finding| finding.is_fault() && finding.reach == Reach::Optional) {
            let extra = extras.as_ref().filter(|_| finding.rule.id == "cuda-package");
            let extra = extra.and_then(|(extra_at, source)| extra_at(source.text(), finding.span.start as usize));
            let extra = extra.map(|name| Feature { kind: FeatureKind::Extra, name: format!("[{name}]") }.into());
            finding.feature = Some(extra.unwrap_or_else(|| std::sync::Arc::clone(&whole)));
        }
    }
}

/// The gravest first.
pub(crate) fn unavailable(findings: &[Finding]) -> Vec<Unavailable> {
    let mut by_feature: BTreeMap<&Feature, (Verdict, usize)> = BTreeMap::new();
    for (feature, finding) in findings.iter().filter_map(|finding| Some((finding.feature.as_deref()?, finding))) {
        let (verdict, count) = by_feature.entry(feature).or_insert((finding.verdict, 0));
        (*verdict, *count) = (finding.verdict.max(*verdict), *count + 1);
    }
    let entry =
        |(feature, (verdict, findings)): (&Feature, _)| Unavailable { feature: feature.clone(), verdict, findings };
    let mut all: Vec<Unavailable> = by_feature.into_iter().map(entry).collect();
    all.sort_by_key(|unavailable| std::cmp::Reverse(unavailable.verdict));
    all
}

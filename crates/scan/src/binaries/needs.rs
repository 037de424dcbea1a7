//! The places where a project asks for a package or a module, each with its reach.

use std::sync::Arc;

use rocready_core::{Confidence, Reach, Span, Verdict, path};
use rocready_syntax::build::Requirement;

use crate::context::Context;
use crate::hit::Hit;
use crate::{Finding, Rule};

/// Rules note what is asked for as a hit, so that guards and reach apply to it as to any other.
pub static NOTE: Rule = Rule { id: "need", page: "" };

#[derive(Clone)]
pub enum Wanted {
    Distribution {
        name: String,
        extras: Vec<String>,
    },
    /// The modules that one import statement may load.
    Modules {
        names: Vec<String>,
        is_own: bool,
        /// Inside a function, or where a failure is caught.
        is_deferred: bool,
    },
}

#[derive(Clone)]
pub struct Need {
    pub wanted: Wanted,
    /// The path in the tree.
    pub path: String,
    pub span: Span,
    pub line: u32,
    /// For each target; nothing where ROCm never gets there.
    pub reached: Vec<Option<(Reach, Confidence)>>,
    pub chain: Option<Arc<[String]>>,
}

pub fn requirement(requirement: &Requirement) -> Hit {
    let Requirement { name, extras, span, .. } = requirement;
    NOTE.hit(Verdict::Works, *span, "", "").about(format!("{name} {}", extras.join(" ")))
}

/// The requirements, whose notes are taken out of `findings`, and then the imports. Each kind is sorted by place.
pub(super) fn take(context: &Context, findings: &mut Vec<Finding>) -> Vec<Need> {
    let declared = |note: Finding| {
        let mut words = note.subject.split_whitespace().map(str::to_owned);
        Some(Need {
            wanted: Wanted::Distribution { name: words.next()?, extras: words.collect() },
            path: path::join(context.entry.map_or("", path::parent), &note.path)?,
            span: note.span,
            line: note.line,
            reached: note.verdicts.iter().map(|verdict| verdict.map(|_| (note.reach, note.confidence))).collect(),
            chain: None,
        })
    };
    let mut needs: Vec<Need> = findings.extract_if(.., |it| it.rule.id == NOTE.id).filter_map(declared).collect();
    needs.extend(context.remark(|remarks| std::mem::take(&mut remarks.imports)));
    needs.sort_by(|a, b| (a.is_import(), &a.path, a.span).cmp(&(b.is_import(), &b.path, b.span)));
    needs
}

impl Need {
    pub fn is_import(&self) -> bool {
        matches!(self.wanted, Wanted::Modules { .. })
    }

    /// The widest over all targets.
    pub fn reach(&self) -> Option<Reach> {
        self.reached.iter().flatten().map(|(reach, _)| *reach).max()
    }

    /// Its path and span as a finding at this place has them.
    pub fn place(&self, context: &Context) -> (Arc<str>, Span) {
        (context.shown(&self.path).into(), self.span)
    }
}

/// The name under which a file is imported, if it is a module of Python or an extension module.
pub fn module_name(file: &str) -> Option<String> {
    let is_module = [".py", ".so", ".pyd"].iter().any(|extension| file.ends_with(extension));
    // An installer moves what a wheel has in `*.data/platlib` to the top.
    let file = [".data/platlib/", ".data/purelib/"].iter().find_map(|it| file.split_once(it)).map_or(file, |it| it.1);
    let stem = path::file_name(file).split('.').next().filter(|_| is_module)?;
    let parts: Vec<&str> =
        path::parent(file).split('/').chain([stem]).filter(|it| !["", "__init__"].contains(it)).collect();
    Some(parts.join("."))
}

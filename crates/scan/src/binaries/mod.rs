//! Judges built packages by what their binaries hold: a wheel, and the installed packages that a project needs.

mod index;
mod installed;
mod libraries;
pub(crate) mod needs;
mod package;
pub(crate) mod wheel;

use rocready_codeobj::Contents;
use rocready_syntax::build::Metadata;

use crate::build::ParsedBuilds;
use crate::context::Context;
use crate::rule::rule;
use crate::{Finding, Options, Problem, Rule, Scan, Tree};

pub static CUDA: Rule = rule!("cuda-binary");
pub static ARCH: Rule = rule!("binary-arch");

const KPACK: &str = "its AMD code is in .kpack archives, which are not read";

/// A shared library, a program or a file of GPU code.
#[derive(Clone, Debug)]
pub struct Binary {
    pub path: String,
    /// What it holds, or why it could not be read.
    pub contents: Result<Contents, String>,
}

/// A package that is installed for an interpreter.
#[derive(Clone, Debug, Default)]
pub struct Installed {
    pub metadata: Metadata,
    /// With `/`, from the folder that holds its modules. There are none where nothing lists them.
    pub files: Vec<String>,
    /// The modules that it is said to provide, beside those that its files show.
    pub modules: Vec<String>,
    /// Whether it was installed from the scanned project, whose sources are judged in its place.
    pub is_project: bool,
}

/// The packages of one interpreter.
pub trait Environment: Sync {
    /// In the order in which the interpreter searches.
    fn packages(&self) -> &[Installed];

    /// Reads the binaries of the package with this index.
    fn binaries(&self, package: usize) -> Vec<Binary>;

    /// The value of a marker's variable, such as `python_version`.
    fn marker(&self, name: &str) -> Option<String>;
}

/// What a scan knows beside the text of its files.
#[derive(Clone, Copy, Default)]
pub struct Evidence<'a> {
    /// Where the tree is a wheel, its binaries.
    pub wheel: Option<&'a [Binary]>,
    pub environment: Option<&'a dyn Environment>,
}

impl Evidence<'_> {
    pub(crate) fn is_given(&self) -> bool {
        self.wheel.is_some() || self.environment.is_some()
    }
}

/// As [`scan`](crate::scan), or as [`scan_file`](crate::scan_file) where `file` is given.
pub fn scan_with(tree: &dyn Tree, file: Option<&str>, options: &Options, evidence: Evidence) -> Scan {
    let builds = ParsedBuilds::default();
    let mut context = Context::new(tree, options, None, &builds);
    context.evidence = evidence;
    match (evidence.wheel, file) {
        (Some(binaries), _) => wheel::scan(context, binaries),
        (None, Some(file)) => crate::check(context.starting_at(file)),
        (None, None) => crate::check(context),
    }
}

/// Adds what the evidence shows to the rules' results, and takes out the notes that it answers for.
pub(crate) fn judge(context: &Context, findings: &mut Vec<Finding>, problems: &mut Vec<Problem>) {
    let needs = needs::take(context, findings);
    if let Some(binaries) = context.evidence.wheel {
        wheel::judge(context, binaries, &needs, findings, problems);
    }
    if let Some(environment) = context.evidence.environment {
        installed::judge(context, environment, &needs, findings);
        let (found, troubled) = context.take_results();
        findings.extend(found);
        problems.extend(troubled);
    }
    if context.evidence.is_given() {
        problems.sort();
    }
}

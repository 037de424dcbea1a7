//! What a project installs, held against what its code imports.

use rocready_core::{Reach, Verdict, path};
use rocready_syntax::Language;
use rustc_hash::FxHashSet;

use crate::Finding;
use crate::build::package::{PORTABLE, RULE};

fn is_import(finding: &Finding) -> bool {
    Language::of_path(&finding.path) == Some(Language::Python) && path::file_name(&finding.path) != "setup.py"
}

/// An import of a package is no fault where the project itself installs that package's ROCm build.
pub fn clear_imports(findings: &mut [Finding]) {
    // What only the tests or CI install says nothing of what users get.
    let installs = || findings.iter().filter(|finding| finding.reach != Reach::Test && !is_import(finding));
    let subjects = |id: &str| -> FxHashSet<String> {
        installs().filter(|finding| finding.rule.id == id).map(|finding| finding.subject.to_string()).collect()
    };
    let for_rocm = &subjects(PORTABLE.id) - &subjects(RULE.id);
    for finding in
        findings.iter_mut().filter(|finding| finding.rule.id == RULE.id && finding.verdict == Verdict::Mechanical)
    {
        if for_rocm.contains(&*finding.subject) && is_import(finding) {
            finding.message = format!("The project installs {} for ROCm.", finding.subject).into();
            (finding.rule, finding.verdict, finding.ignored) = (&PORTABLE, Verdict::Works, false);
            finding.verdicts.iter_mut().flatten().for_each(|verdict| *verdict = Verdict::Works);
        }
    }
}

/// A required package with no ROCm build blocks only the code that imports it. If all of that is optional, the project
/// needs no redesign, and only has to stop requiring the package.
pub fn ease_requirements(findings: &mut [Finding]) {
    let is_blocked = |finding: &Finding| finding.rule.id == RULE.id && finding.verdict == Verdict::Blocker;
    let imported = |reach: Reach| -> FxHashSet<String> {
        let imports = findings.iter().filter(|it| is_blocked(it) && is_import(it) && it.reach == reach);
        imports.map(|finding| finding.subject.to_string()).collect()
    };
    let for_features = &imported(Reach::Optional) - &imported(Reach::Required);
    for finding in findings.iter_mut().filter(|it| is_blocked(it) && it.reach == Reach::Required) {
        if for_features.contains(&*finding.subject) {
            let name = &finding.subject;
            finding.message = format!("{name} cannot run on ROCm, but only optional code imports it.").into();
            finding.advice = "Move it to an extra, so that the rest of the project installs without it.".into();
            finding.verdict = Verdict::Mechanical;
            finding.verdicts.iter_mut().flatten().for_each(|verdict| *verdict = Verdict::Mechanical.min(*verdict));
        }
    }
}

/// A package that builds for ROCm is judged by that build. Its conda environments for CUDA are another way
/// to install it, which nobody with an AMD GPU takes.
pub fn set_cuda_environments_aside(findings: &mut [Finding]) {
    let is_environment = |path: &str| Language::of_path(path) == Some(Language::Yaml);
    let is_for_cuda =
        |finding: &Finding| is_environment(&finding.path) && !finding.path.to_lowercase().contains("rocm");
    for finding in findings.iter_mut().filter(|it| it.verdict == Verdict::Mechanical && is_for_cuda(it)) {
        finding.reach = finding.reach.min(Reach::Optional);
    }
}

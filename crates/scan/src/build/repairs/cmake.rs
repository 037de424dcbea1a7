//! Gives a CMake project the option `USE_HIP`. Each command for CUDA stays word for word, beside its twin.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rocready_core::{Edit, Span, path};
use rocready_syntax::Language;
use rocready_syntax::build::{CMakeCommand, Kind, cmake_commands};

use super::cmake_twins::{Translator, Twin};
use super::standard::LeastStandard;
use super::{Plan, architectures, cmake_module, needs_switch, way_up};
use crate::Style;
use crate::build::Survey;
use crate::build::project::Unit;
use crate::context::Context;

pub fn plans(context: &Context, survey: &Survey, standard: &LeastStandard) -> Vec<Plan> {
    let files = || survey.project.units.iter().enumerate().filter(|(_, unit)| unit.language == Language::CMake);
    let projects: BTreeSet<&str> =
        files().filter(|(_, unit)| declares_project(unit)).map(|(_, unit)| path::parent(unit.path)).collect();
    let mut builds: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, unit) in files() {
        if let Some(top) = path::ancestors(unit.path).filter(|folder| projects.contains(folder)).last() {
            builds.entry(top).or_default().push(index);
        }
    }
    builds.par_iter().filter_map(|(top, members)| plan(context, survey, top, members, standard)).collect()
}

fn declares_project(unit: &Unit) -> bool {
    path::file_name(unit.path).eq_ignore_ascii_case("CMakeLists.txt")
        && unit.file.facts.iter().any(|fact| matches!(&fact.kind, Kind::Call { name, .. } if name.text == "project"))
}

fn plan(context: &Context, survey: &Survey, top: &str, members: &[usize], standard: &LeastStandard) -> Option<Plan> {
    let units = || members.iter().map(|&member| &survey.project.units[member]);
    let module = path::join(top, cmake_module::NAME)?;
    let is_in_the_way =
        |unit: &Unit| unit.has_rocm_build || !unit.flaws.is_empty() || unit.source.text().contains("USE_HIP");
    if !members.iter().any(|&member| needs_switch(context, survey, member))
        || units().any(is_in_the_way)
        || context.paths().binary_search(&module).is_ok()
    {
        return None;
    }
    let commands: Vec<Vec<CMakeCommand>> = units().map(|unit| cmake_commands(unit.source.text())).collect();
    let libraries = commands.iter().flatten().filter(|command| command.name.ends_with("add_library"));
    let own_targets = libraries.filter_map(|command| command.arguments.first().copied()).collect();
    let uses_find_cuda =
        commands.iter().flatten().any(|it| it.name == "find_package" && it.arguments.first() == Some(&"CUDA"));
    let mut translator = Translator { own_targets, packages: BTreeSet::from(["hip"]), standard, uses_find_cuda };
    let default = if context.porting == Some(Style::Hip) { "ON" } else { "OFF" };

    let mut plan = Plan::default();
    for ((&member, unit), commands) in members.iter().zip(units()).zip(&commands) {
        // Only a search for CUDA reads it.
        if path::file_name(unit.path).starts_with("FindCUDA") {
            continue;
        }
        let twins = commands.iter().map(|command| translator.twin(unit.source.text(), command));
        let twins: Vec<Twin> = twins.collect::<Option<_>>()?;
        let folder = path::parent(unit.path);
        // A project in a subfolder may also be configured by itself.
        let is_entry =
            declares_project(unit) && (folder == top || twins.iter().any(|twin| !matches!(twin, Twin::Same)));
        let entry = is_entry.then(|| Entry { default, to_module: way_up(folder, top) });
        let edits = edits(unit.source.text(), commands, twins, entry);
        plan.files.extend((!edits.is_empty()).then(|| (member, edits.into())));
    }
    plan.generated = Some((module, cmake_module::text(&architectures(context, ";"), &translator, &way_up(top, ""))));
    // A flag in a variable that only nvcc reads needs no edit.
    plan.proven_switch(context, survey, members, |_, _| true)
}

/// What a file needs to declare the option.
struct Entry {
    default: &'static str,
    to_module: String,
}

/// Commands on lines that follow each other, to go under one `if`.
struct Run {
    span: Span,
    hip: Vec<String>,
    /// Whether it is the `project()` before which the option is declared.
    is_entry: bool,
}

fn edits(text: &str, commands: &[CMakeCommand], twins: Vec<Twin>, entry: Option<Entry>) -> Vec<Edit> {
    let (mut edits, mut runs) = (Vec::new(), Vec::<Run>::new());
    for (command, twin) in commands.iter().zip(twins) {
        let span = with_comment(text, command.span);
        let entry = entry.as_ref().filter(|_| command.name == "project");
        let mut hip = match (twin, entry) {
            (Twin::Same, None) => continue,
            (Twin::Same, Some(entry)) => {
                let (option, include, margin) = (entry.option(), entry.include(), margin(text, span));
                let lines = [span.text(text), &option, "if(USE_HIP)", &format!("  {include}"), "endif()"];
                edits.push(Edit::replace(span, lines.join(&format!("\n{margin}"))));
                continue;
            }
            (Twin::Widened(condition), _) => {
                edits.push(Edit::replace(command.span, condition));
                continue;
            }
            (Twin::CudaOnly, _) => Vec::new(),
            (Twin::Other(twin), _) => vec![twin],
        };
        hip.extend(entry.map(Entry::include));
        let follows = |run: &&mut Run| {
            let gap = &text[run.span.end as usize..span.start as usize];
            entry.is_none() && gap.trim().is_empty() && gap.matches('\n').count() == 1
        };
        match runs.last_mut().filter(follows) {
            Some(run) => {
                run.span = run.span.to(span);
                run.hip.append(&mut hip);
            }
            None => runs.push(Run { span, hip, is_entry: entry.is_some() }),
        }
    }
    edits.extend(runs.iter().map(|run| run.edit(text, entry.as_ref())));
    edits
}

impl Entry {
    fn option(&self) -> String {
        format!("option(USE_HIP \"Build for AMD GPUs, with HIP in place of CUDA\" {})", self.default)
    }

    fn include(&self) -> String {
        format!("include(\"${{CMAKE_CURRENT_LIST_DIR}}{}/{}\")", self.to_module, cmake_module::NAME)
    }
}

impl Run {
    fn edit(&self, text: &str, entry: Option<&Entry>) -> Edit {
        let mut lines: Vec<String> = entry.filter(|_| self.is_entry).map(Entry::option).into_iter().collect();
        if self.hip.is_empty() {
            lines.push("if(NOT USE_HIP)".to_owned());
        } else {
            lines.push("if(USE_HIP)".to_owned());
            lines.extend(self.hip.iter().map(|twin| indented(twin)));
            lines.push("else()".to_owned());
        }
        lines.extend([indented(self.span.text(text)), "endif()".to_owned()]);
        Edit::replace(self.span, lines.join(&format!("\n{}", margin(text, self.span))))
    }
}

/// One level deeper, but for lines inside a string, whose blanks are part of it.
fn indented(commands: &str) -> String {
    let splits_string = commands.contains("[[") || commands.contains("[=") || commands.contains("\\\"");
    let splits_string = splits_string || commands.lines().any(|line| line.matches('"').count() % 2 == 1);
    if splits_string {
        format!("  {commands}")
    } else {
        format!("  {}", commands.replace('\n', "\n  ").replace("  \n", "\n"))
    }
}

fn margin(text: &str, span: Span) -> &str {
    let before = text[..span.start as usize].rsplit('\n').next().unwrap_or("");
    if before.trim().is_empty() { before } else { "" }
}

/// A command with the comment that ends its line.
fn with_comment(text: &str, span: Span) -> Span {
    let rest = text[span.end as usize..].split('\n').next().unwrap_or("");
    let is_comment = rest.trim_start().starts_with('#') && !rest.contains("#[");
    Span { end: span.end + if is_comment { rest.len() as u32 } else { 0 }, ..span }
}

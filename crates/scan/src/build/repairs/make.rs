//! Gives Makefiles the switch `USE_HIP`. Each line for CUDA stays word for word, beside its twin.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rocready_core::{Edit, Span, path};
use rocready_syntax::Language;
use rocready_syntax::build::{Vendor, continued_lines, is_one_of, program_name};

use super::flags::Options;
use super::make_links::DeviceLinks;
use super::make_probes::{asks_nvcc, assignment, expansions, looked_up_nvcc, only_picks_architecture};
use super::standard::LeastStandard;
use super::{Plan, architectures, edited, make_switches, needs_switch, way_up};
use crate::Style;
use crate::build::Survey;
use crate::build::project::Unit;
use crate::build::rules::cuda_toolchain;
use crate::context::Context;

const IF_HIP: &str = "ifeq ($(USE_HIP),1)";

pub fn has_switch(unit: &Unit) -> bool {
    unit.language == Language::Makefile && unit.source.text().contains(IF_HIP)
}

/// A switch counts for all the Makefiles below it, so those make one plan.
pub fn plans(context: &Context, survey: &Survey, standard: &LeastStandard) -> Vec<Plan> {
    let files = || survey.project.units.iter().enumerate().filter(|(_, unit)| unit.language == Language::Makefile);
    let folder = |(_, unit): (usize, &'_ Unit)| path::parent(unit.path).to_owned();
    let tops: BTreeSet<String> =
        files().filter(|(index, _)| needs_switch(context, survey, *index)).map(folder).collect();
    let mut builds: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    // A `Makefile_nvidia` with nothing to port is no part of the build beside it.
    let is_bystander = |index: usize, name: &str| {
        name.len() > "Makefile".len()
            && name.starts_with("Makefile")
            && Vendor::of_name(name).is_some()
            && survey.faults(index).next().is_none()
    };
    for (index, unit) in files().filter(|(index, unit)| !is_bystander(*index, path::file_name(unit.path))) {
        if let Some(top) = path::ancestors(unit.path).filter(|folder| tops.contains(*folder)).last() {
            builds.entry(top).or_default().insert(index);
        }
    }
    let best_plan = |members: &BTreeSet<usize>| {
        let all = Vec::from_iter(members.iter().copied());
        plan(context, survey, &all, standard).or_else(|| {
            let mut used = all.clone();
            used.retain(|&member| !is_alternative(survey, member, &all));
            (used.len() < all.len()).then(|| plan(context, survey, &used, standard))?
        })
    };
    builds.par_iter().filter_map(|(_, members)| best_plan(members)).collect()
}

/// Whether a file such as `Makefile.old` stands beside the one that make reads, and no makefile names it.
fn is_alternative(survey: &Survey, member: usize, members: &[usize]) -> bool {
    let units = || members.iter().filter(|&&other| other != member).map(|&other| &survey.project.units[other]);
    let file = survey.project.units[member].path;
    let (name, is_default) = (path::file_name(file), |name: &str| is_one_of(name, "Makefile GNUmakefile"));
    let suffix = name.get(.."Makefile".len()).filter(|start| is_default(start)).map(|start| &name[start.len()..]);
    // `include Makefile.$(SYSTEM)` may mean any of them.
    let may_name = |text: &str| {
        text.contains(name)
            || suffix.is_some_and(|it| text.contains(&[&name[..name.len() - it.len() + 1], "$"].concat()))
    };
    suffix.is_some_and(|suffix| suffix.starts_with(['.', '_', '-']))
        && units().any(|unit| is_default(path::file_name(unit.path)) && path::parent(unit.path) == path::parent(file))
        && !units().any(|unit| may_name(unit.source.text()))
}

fn plan(context: &Context, survey: &Survey, members: &[usize], standard: &LeastStandard) -> Option<Plan> {
    let mut plan = Plan::default();
    for &member in members {
        let unit = &survey.project.units[member];
        let text = unit.source.text();
        let has_names_of_ours = ["USE_HIP", "HIPCC", "HIP_ARCH", "HIP_CPPFLAGS"].iter().any(|name| text.contains(name));
        // Automake and Autoconf read conditionals in their own way.
        let is_template = is_one_of(path::stem_and_extension(unit.path).1, "am in win");
        // hipcc has no OpenACC, and no offload of the standard library or of OpenMP under these flags.
        let offloads_otherwise = text
            .split_whitespace()
            .any(|word| ["-acc", "-stdpar", "-mp=gpu"].iter().any(|flag| word.starts_with(flag)));
        if unit.has_rocm_build || has_names_of_ours || offloads_otherwise || !unit.flaws.is_empty() {
            return None;
        }
        let mut faults: Vec<u32> = survey.faults(member).map(|hit| hit.span.start).collect();
        faults.sort_unstable();
        let links = DeviceLinks::of(text)?;
        let mut edits = if is_template {
            Vec::new()
        } else {
            twin_edits(text, &faults, &Surroundings { homes: toolkit_homes(text), text, standard, links })?
        };
        if !edits.is_empty() {
            edits.push(preamble(context, unit, links));
            plan.files.insert(member, edits.into());
        }
    }
    plan.proven_switch(context, survey, members, |rewrite, hit| {
        rewrite.is_some_and(|it| it.edit_at(hit.span).is_some())
    })
}

/// What a line's twin depends on, beside the line.
struct Surroundings<'a> {
    /// The texts that stand for the folder of NVIDIA's toolkit.
    homes: Vec<String>,
    /// The file's text.
    text: &'a str,
    standard: &'a LeastStandard<'a>,
    links: DeviceLinks,
}

/// The toolkit's usual folders and variables, each variable that the file sets to one of those, and nvcc's own folder.
fn toolkit_homes(text: &str) -> Vec<String> {
    const FOLDERS: [&str; 2] = ["/usr/local/cuda", "/opt/cuda"];
    const VARIABLES: [&str; 6] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_DIR", "CUDA_INSTALL_PATH", "CUDADIR"];
    let is_folder = |value: &str| FOLDERS.iter().any(|folder| value.trim().starts_with(folder));
    let own = text.lines().filter_map(assignment).filter(|(_, value)| is_folder(value));
    let own = own.flat_map(|(name, _)| [format!("$({name})"), format!("${{{name}}}")]);
    let words = text.split(|c: char| c.is_whitespace() || c == '=').map(|word| word.trim_matches(['@', '"']));
    let of_nvcc = words.filter_map(|word| word.strip_suffix("/bin/nvcc")).filter(|home| home.len() > "/usr".len());
    FOLDERS.into_iter().chain(VARIABLES).chain(of_nvcc).map(str::to_owned).chain(own).collect()
}

fn preamble(context: &Context, unit: &Unit, links: DeviceLinks) -> Edit {
    let text = unit.source.text();
    let is_comment = |line: &(usize, &str)| line.1.starts_with('#');
    let end = continued_lines(text).find(|line| !is_comment(line));
    // After a heading, but not between a comment and the line that it is about.
    let at = end
        .filter(|(start, line)| *start > 0 && line.trim().is_empty())
        .map_or(0, |(start, line)| start + line.len() + 1);
    let to_root = way_up(path::parent(unit.path), "");
    // Unlike nvcc, hipcc must be told so when it links too.
    let relocatable = if links.is_relocatable { " -fgpu-rdc" } else { "" };
    let lines = [
        "# `make USE_HIP=1` builds for AMD GPUs.",
        &format!("USE_HIP ?= {}", u8::from(context.porting == Some(Style::Hip))),
        IF_HIP,
        "  ROCM_PATH ?= /opt/rocm",
        &format!("  HIP_ARCHITECTURES ?= {}", architectures(context, " ")),
        &format!(
            "  HIP_CPPFLAGS := -D__HIP_PLATFORM_AMD__ -I$(dir $(lastword $(MAKEFILE_LIST))){}",
            to_root.get(1..).unwrap_or(".")
        ),
        "  HIPCC ?= $(firstword $(wildcard $(ROCM_PATH)/bin/hipcc) hipcc)",
        &format!(
            "  HIP_COMMAND = $(HIPCC) $(addprefix --offload-arch=,$(HIP_ARCHITECTURES)) -fPIC{relocatable} $(HIP_CPPFLAGS)"
        ),
        "endif\n\n",
    ];
    Edit::insert(at.min(text.len()) as u32, lines.join("\n"))
}

/// Wraps each run of lines that differ for HIP. `faults` are the offsets of the file's findings, in order.
fn twin_edits(text: &str, faults: &[u32], around: &Surroundings) -> Option<Vec<Edit>> {
    let (mut runs, mut in_define) = (Vec::<(Span, String)>::new(), false);
    let mut switches = Vec::new();
    for (start, line) in continued_lines(text) {
        let span = Span::new(start, start + line.len());
        let keyword = line.split_whitespace().find(|word| !is_one_of(word, "export override")).unwrap_or("#");
        in_define = keyword == "define" || in_define && keyword != "endef";
        if keyword.starts_with('#') {
            continue;
        }
        let has_fault = faults.get(faults.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end);
        if asks_nvcc(line) && looked_up_nvcc(line).is_none() {
            return None;
        }
        if let Some(widened) = make_switches::widened(line).filter(|_| !in_define) {
            switches.push(Edit::replace(span, widened));
            continue;
        }
        // But for its faults, a line differs only in its options.
        if !has_fault && !line.contains("nvcc") && !line.contains('-') && !line.contains("arch=") {
            continue;
        }
        // A conditional cannot stand inside a `define`, or around another's first line.
        let can_wrap = !in_define && !is_one_of(keyword, "ifeq ifneq ifdef ifndef else endif");
        let twin = match twin(line, has_fault, around) {
            Some(twin) if twin == line => continue,
            Some(twin) if can_wrap => {
                if adds_nothing(&twin) {
                    String::new()
                } else {
                    twin + "\n"
                }
            }
            _ if has_fault || line.contains("NVCC") => return None,
            _ => continue,
        };
        match runs.last_mut().filter(|(run, _)| run.end + 1 == span.start) {
            Some((run, twins)) => {
                *run = run.to(span);
                twins.push_str(&twin);
            }
            None => runs.push((span, twin)),
        }
    }
    let wrap = |(span, twins): (Span, String)| match twins.is_empty() {
        true => Edit::replace(span, format!("ifneq ($(USE_HIP),1)\n{}\nendif", span.text(text))),
        false => Edit::replace(span, format!("{IF_HIP}\n{twins}else\n{}\nendif", span.text(text))),
    };
    switches.retain(|_| !runs.is_empty());
    Some(runs.into_iter().map(wrap).chain(switches).collect())
}

fn twin(line: &str, has_fault: bool, around: &Surroundings) -> Option<String> {
    let is_recipe = line.starts_with('\t');
    if let Some(step) = around.links.step(line).filter(|_| is_recipe) {
        return Some(step);
    }
    if only_picks_architecture(line, around.text) {
        return Some(String::new());
    }
    if let Some(look) = looked_up_nvcc(line) {
        return edited(line, vec![Edit::replace(Span::of_slice(line, look), "$(HIP_COMMAND)")]);
    }
    let (name, value) = line.split_once('=').filter(|_| !is_recipe).unwrap_or(("", line));
    let value = value.split(" #").next().unwrap_or(value);
    let mut edits = if has_fault { compiler(line, value, around.text) } else { Vec::new() };
    edits.extend(around.links.last_link(line).filter(|_| is_recipe));
    let is_for_nvhpc = value.split_whitespace().any(|word| word == "-cuda" || word.starts_with("-gpu=cc"));
    let runs_nvcc = !edits.is_empty() || is_for_nvhpc || value.contains("$(NVCC)") || value.contains("${NVCC}");
    let holds_flags = name.to_ascii_uppercase().contains("FLAGS");
    let for_nvcc = runs_nvcc || holds_flags && Vendor::of_name(&name.replace("FLAGS", "")) == Some(Vendor::Cuda);
    let options = Options { text: &line[..Span::of_slice(line, value).end as usize], for_nvcc, separator: &|_| " " };
    if has_fault || runs_nvcc || holds_flags {
        edits.extend(options.edits()?);
    }
    for word in options.words() {
        edits.extend(toolkit_folder(line, word, &around.homes));
    }
    for (span, value) in options.standards() {
        edits.extend(expansions(value, around.text).find_map(|value| around.standard.raised(span, &value)));
    }
    edited(line, edits)
}

fn compiler(line: &str, value: &str, makefile: &str) -> Vec<Edit> {
    // The options that a variable holds after nvcc, translated.
    let after_nvcc = |word: &str| {
        let name = word.strip_prefix('$')?.trim_matches(['(', ')', '{', '}']);
        let mut values = makefile.lines().filter_map(assignment).filter(|(variable, _)| *variable == name);
        let text = values.find_map(|(_, value)| {
            let program = value.split_whitespace().next()?;
            (program_name(program) == "nvcc" && !cuda_toolchain::names_compiler(name)).then(|| &value[program.len()..])
        })?;
        edited(text, Options { text, for_nvcc: true, separator: &|_| " " }.edits()?)
    };
    let words = value.split_whitespace().map(|word| word.trim_start_matches(['@', '+', '-']));
    let edit = |(index, word): (usize, &str)| {
        let is_program = is_one_of(program_name(word.trim_matches('"')), "nvcc nvc++");
        let options = if is_program { String::new() } else { (index == 0).then(|| after_nvcc(word))?? };
        Some(Edit::replace(Span::of_slice(line, word), format!("$(HIP_COMMAND){options}")))
    };
    words.enumerate().filter_map(edit).collect()
}

/// `-I`, `-isystem` or `-L` with a folder of NVIDIA's toolkit, which may be the next word.
fn toolkit_folder(line: &str, word: Span, homes: &[String]) -> Option<Edit> {
    let flag = ["-I", "-isystem", "-L"].into_iter().find(|flag| word.text(line).starts_with(flag))?;
    let value = match &word.text(line)[flag.len()..] {
        "" => line[word.end as usize..].split_whitespace().next()?,
        joined => joined,
    };
    let new = match (flag, path::file_name(value.trim_end_matches(['/', '"']))) {
        ("-I" | "-isystem", "include") => "-I$(ROCM_PATH)/include $(HIP_CPPFLAGS)",
        ("-L", "lib" | "lib64") => "-L$(ROCM_PATH)/lib",
        _ => return None,
    };
    homes.iter().any(|home| value.contains(home)).then(|| Edit::replace(word.to(Span::of_slice(line, value)), new))
}

fn adds_nothing(twin: &str) -> bool {
    twin.is_empty()
        || twin.split_once("+=").is_some_and(|(_, added)| added.chars().all(|c| c.is_whitespace() || c == ')'))
}

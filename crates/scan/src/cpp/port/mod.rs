//! The repairs of C++ findings. docs/fix-cpp.md says what they write.
//!
//! The rules know nothing of repairs. Their hits pass through here twice: [`unless_mended`] drops those that an earlier port
//! has seen to, and [`Porter::mend`] gives the others their edits.

mod conditions;
mod gates;
pub mod header;
mod headers;
mod includes;
mod local;
mod names;
mod neighbours;
mod operators;
mod portable;
mod ptx;
mod shims;
mod text;
mod top;
mod warps;
mod widths;

use std::sync::OnceLock;

use rocready_core::{Edit, Verdict};
use rocready_syntax::cpp::Branch;
use rustc_hash::FxHashSet;

use super::predefined::{is_amd_name, mentions};
use super::project::Project;
use super::unit::Unit;
use crate::context::Context;
use crate::hit::Hit;
use crate::{Fix, Style};
use header::Wanted;
use headers::Headers;
use top::{Needs, Top};

/// The words that repairs look for, beside those of the rules.
pub fn words(is_porting: bool) -> impl Iterator<Item = &'static str> {
    let for_header = is_porting.then(|| names::WORDS.split_whitespace().chain(shims::triggers()));
    warps::WORDS.into_iter().flat_map(str::split_whitespace).chain(for_header.into_iter().flatten())
}

/// The edits for one hit, and what they need at the top of the file.
#[derive(Clone, Default)]
struct Repair {
    edits: Vec<Edit>,
    needs: Needs,
    /// The lines that it adds to the header.
    generated: Option<String>,
    /// The branch that ROCm compiles from then on.
    opens: Option<usize>,
}

impl From<Vec<Edit>> for Repair {
    fn from(edits: Vec<Edit>) -> Self {
        Self { edits, ..Self::default() }
    }
}

pub struct Porter<'a> {
    context: &'a Context<'a>,
    project: &'a Project<'a>,
    headers: Headers<'a>,
    neighbours: neighbours::Neighbours,
    unportable: Vec<OnceLock<FxHashSet<Box<str>>>>,
    tested_guards: OnceLock<Vec<&'static str>>,
}

impl<'a> Porter<'a> {
    pub fn new(context: &'a Context<'a>, project: &'a Project<'a>) -> Self {
        Self {
            context,
            project,
            headers: Headers::new(context, project),
            neighbours: neighbours::Neighbours::new(project),
            unportable: project.files.iter().map(|_| OnceLock::new()).collect(),
            tested_guards: OnceLock::new(),
        }
    }

    fn renames_outright(&self) -> bool {
        self.context.porting == Some(Style::Hip)
    }

    /// Gives repairs to one file's hits. Both lists go by target.
    pub fn mend(&self, units: &[Option<Unit>], hits: &mut [Vec<Hit>]) {
        let is_porting = self.context.porting.is_some();
        let has_faults = hits.iter().flatten().any(|hit| hit.verdict != Verdict::Works);
        let Some(widest) = units.iter().flatten().max_by_key(|unit| unit.is_wave64()) else { return };
        if widest.file.embedded.is_some() || !has_faults && !is_porting {
            return;
        }
        let file =
            File { top: Top::new(widest), warps: warps::Plan::new(widest, hits), kept: names::kept(widest, hits) };
        let mut repairs: Vec<(&mut Hit, Repair)> = Vec::new();
        for (unit, hits) in units.iter().zip(hits).filter_map(|(unit, hits)| Some((unit.as_ref()?, hits))) {
            let faults = hits.iter_mut().filter(|hit| hit.verdict != Verdict::Works);
            repairs.extend(faults.filter_map(|hit| file.repair(unit, hit).map(|repair| (hit, repair))));
        }
        // In a port every repair starts with the same top, so that its lines come out in order.
        let mut needs: Vec<Needs> = repairs.iter().map(|(_, repair)| repair.needs).collect();
        let opened: Vec<usize> = repairs.iter().filter_map(|(_, repair)| repair.opens).collect();
        let shared_top = is_porting.then(|| self.draft(units, widest, &file, &opened, &mut needs));
        for (hit, Repair { edits, needs, generated, .. }) in repairs {
            let top = shared_top.clone().unwrap_or_else(|| file.top.edits(widest, &[needs]));
            let generated = generated.map(|lines| (self.headers.path_for(widest.file.path).to_owned(), lines));
            hit.fix = Some(Fix { generated, ..Fix::from([top, edits].concat()) }.into());
        }
    }

    /// Adds what no single finding stands for, notes what the file asks of the header, and returns the edits at its top.
    fn draft(
        &self,
        units: &[Option<Unit>],
        widest: &Unit,
        file: &File,
        opened: &[usize],
        needs: &mut Vec<Needs>,
    ) -> Vec<Edit> {
        let warps = file.warps.as_ref().filter(|plan| plan.is_called_for).map(warps::Plan::whole);
        let mut repairs: Vec<Repair> = warps.into_iter().chain(top::early_runtime(widest)).collect();
        let mut asked = file.asked_once_open(widest, opened);
        let edits = repairs.iter().flat_map(|repair| &repair.edits);
        let replaced: FxHashSet<usize> = edits.flat_map(|edit| widest.code.tokens_in(edit.span)).collect();
        for unit in units.iter().flatten() {
            repairs.extend(names::whole(
                unit,
                &|at| unit.is_live(at) && !replaced.contains(&at),
                &file.kept,
                &mut asked,
            ));
        }
        needs.extend(repairs.iter().map(|repair| repair.needs));
        let top = file.top.edits(widest, needs);
        for Repair { edits, .. } in repairs {
            asked.triggers.extend(edits.iter().flat_map(|edit| names::triggers_in(&edit.text)));
            self.context.draft_edits(widest.file.path, [top.clone(), edits].concat());
        }
        asked.triggers.extend(needs.iter().filter_map(|needs| needs.switch));
        self.headers.ask(widest, needs.iter().any(|needs| needs.header), asked);
        top
    }

    /// Writes the headers, once every file has been seen.
    pub fn finish(&self) {
        let guards = || includes::tested_guards(self).iter().filter_map(|name| shims::trigger(name));
        self.headers.draft(self.context, || Wanted { triggers: guards().collect(), ..Wanted::default() });
    }
}

/// What the repairs of one file share.
struct File {
    top: Top,
    warps: Option<warps::Plan>,
    kept: names::Kept,
}

impl File {
    /// What these branches will ask of the header. Learning it from the next scan would take one scan more.
    fn asked_once_open(&self, unit: &Unit, branches: &[usize]) -> Wanted {
        let (outline, mut asked) = (&unit.file.outline, Wanted::default());
        let regions: FxHashSet<_> =
            branches.iter().flat_map(|&index| portable::regions_that_open(unit, &outline.branches[index])).collect();
        if !regions.is_empty() {
            names::whole(
                unit,
                &|at| regions.contains(&outline.region_at(unit.code.span(at).start)),
                &self.kept,
                &mut asked,
            );
        }
        asked
    }

    fn repair(&self, unit: &Unit, hit: &Hit) -> Option<Repair> {
        match hit.rule.id {
            id if names::RULES.contains(&id) => match includes::at(unit, hit.span) {
                Some(index) => includes::repair(unit, index, &self.top),
                None => names::repair(unit, hit, &self.kept),
            },
            _ if warps::is_about_lanes(hit) => self.warps.as_ref()?.repair(unit, hit),
            "implicit-runtime-header" => Some(Repair { needs: Needs::runtime(unit), ..Repair::default() }),
            "cuda-arch-gate" | "cuda-version-gate" | "device-pass-macro" => gates::repair(unit, hit),
            "hip-platform-macro" => gates::repair_platform_test(unit, hit),
            "inline-ptx" => ptx::repair(unit, text::tokens_of(unit, hit.span)?.start),
            "vector-operator" => operators::repair(unit, hit),
            "kernel-pointer-cast" => local::cast_kernel(unit, hit),
            "launch-chevrons" => local::close_chevrons(unit, hit),
            "nvcc-dialect" => local::spell_for_clang(unit, hit),
            _ => None,
        }
    }
}

pub fn sees_header(unit: &Unit) -> bool {
    unit.porter.headers.is_in_sight(unit)
}

/// The hit as it stands in a project that was ported before; nothing if the header has seen to it.
pub fn unless_mended(unit: &Unit, hit: Hit) -> Option<Hit> {
    if hit.verdict == Verdict::Works || !sees_header(unit) {
        return Some(hit);
    }
    match hit.rule.id {
        id if names::RULES.contains(&id) => (!names::is_mended(unit, &hit)).then_some(hit),
        id if warps::RULES.contains(&id) => warps::unless_mended(unit, hit),
        _ => Some(hit),
    }
}

/// Whether a test for AMD is of the kind that a repair writes, which shows no thought of wider waves.
pub fn is_own_test(unit: &Unit, branch: &Branch) -> bool {
    let is_ours = |name: &str| matches!(name, "__HIP__" | "__HIPCC__" | "__HIP_DEVICE_COMPILE__");
    let names_others = mentions(&branch.condition, &|name| is_amd_name(name) && !is_ours(name));
    sees_header(unit) && (!names_others || branch.directive.text(unit.code.source).contains(header::FOR_AMD))
}

//! Chooses the repair for each hit of a file, and gathers what the repairs need at its top and in the header.

use std::sync::OnceLock;

use rocready_core::{Edit, Verdict};
use rocready_scan::context::Context;
use rocready_scan::cpp::fixer::{Fixer, ProjectFixer};
use rocready_scan::cpp::project::Project;
use rocready_scan::cpp::rules::overloads::MISSING as MISSING_OVERLOAD;
use rocready_scan::cpp::rules::{
    arch_gate, cub, dialect, different_value, headers::IMPLICIT, host_and_device, inline_ptx, kernel_cast, launches,
    pasted_names, platform_macro, shifts, vector_operator,
};
use rocready_scan::cpp::unit as scanned;
use rocready_scan::hit::Hit;
use rocready_scan::{Fix, Rule, Style};
use rustc_hash::FxHashSet;

use crate::header::{self, Wanted};
use crate::headers::Headers;
use crate::repair::Repair;
use crate::top::{self, Needs, Top};
use crate::unit::Unit;
use crate::{
    gates, generation, includes, local, names, neighbours, operators, overloads, pasted, portable, ptx, shims, sorts,
    text, values, warps,
};

type Repairer = fn(&Unit, &Hit) -> Option<Repair>;

/// The repairs that need nothing but their own hit. Those of names and warps depend on the rest of the file.
static REPAIRERS: [(&Rule, Repairer); 16] = [
    (&cub::SORT, sorts::repair),
    (&host_and_device::PTX_VERSION, generation::repair),
    (&shifts::FULL_WIDTH, local::clamp_shift),
    (&pasted_names::RULE, pasted::repair),
    (&different_value::RULE, values::repair),
    (&MISSING_OVERLOAD, overloads::repair),
    (&IMPLICIT, |unit, _| Some(Repair { needs: Needs::runtime(unit), ..Repair::default() })),
    (&arch_gate::ARCHITECTURE, gates::repair),
    (&arch_gate::VERSION, gates::repair),
    (&arch_gate::DEVICE_PASS, gates::repair),
    (&platform_macro::RULE, gates::repair_platform_test),
    (&inline_ptx::RULE, |unit, hit| ptx::repair(unit, text::tokens_of(unit, hit.span)?.start)),
    (&vector_operator::RULE, operators::repair),
    (&kernel_cast::RULE, local::cast_kernel),
    (&launches::CHEVRONS, local::close_chevrons),
    (&dialect::RULE, local::spell_for_clang),
];

/// What every scan takes as its [`Fixer`].
pub struct CppFixer;

impl Fixer for CppFixer {
    fn words(&self, is_porting: bool) -> Vec<&'static str> {
        let for_header = is_porting.then(|| names::WORDS.split_whitespace().chain(shims::triggers()));
        warps::WORDS.into_iter().flat_map(str::split_whitespace).chain(for_header.into_iter().flatten()).collect()
    }

    fn stand_in(&self, path: &str, text: &str) -> Option<String> {
        (header::is_header(path) && header::is_generated(text)).then(|| header::stand_in(text))
    }

    fn for_project<'a>(&self, context: &'a Context<'a>, project: &'a Project<'a>) -> Box<dyn ProjectFixer + 'a> {
        Box::new(Porter::new(context, project))
    }
}

impl ProjectFixer for Porter<'_> {
    fn fix(&self, units: &[Option<scanned::Unit>], hits: &mut [Vec<Hit>]) {
        let units: Vec<_> = units.iter().map(|unit| Some(Unit { scanned: unit.as_ref()?, porter: self })).collect();
        for (unit, hits) in units.iter().zip(&mut *hits).filter_map(|(unit, hits)| Some((unit.as_ref()?, hits))) {
            if unit.sees_generated_header() {
                *hits = std::mem::take(hits).into_iter().filter_map(|hit| unless_fixed(unit, hit)).collect();
            }
        }
        self.add_repairs(&units, hits);
    }

    fn finish(&self) {
        let guards = || includes::tested_guards(self).iter().filter_map(|name| shims::trigger(name));
        self.headers.draft(self.context, || Wanted { triggers: guards().collect(), ..Wanted::default() });
    }
}

pub struct Porter<'a> {
    pub context: &'a Context<'a>,
    pub project: &'a Project<'a>,
    pub headers: Headers<'a>,
    pub neighbours: neighbours::Neighbours,
    pub unportable: Vec<OnceLock<FxHashSet<Box<str>>>>,
    pub tested_guards: OnceLock<Vec<&'static str>>,
}

impl<'a> Porter<'a> {
    fn new(context: &'a Context<'a>, project: &'a Project<'a>) -> Self {
        Self {
            context,
            project,
            headers: Headers::new(context, project),
            neighbours: neighbours::Neighbours::new(project),
            unportable: project.files.iter().map(|_| OnceLock::new()).collect(),
            tested_guards: OnceLock::new(),
        }
    }

    pub fn renames_outright(&self) -> bool {
        self.context.porting == Some(Style::Hip)
    }

    /// Gives repairs to one file's hits. Both lists go by target.
    fn add_repairs(&self, units: &[Option<Unit>], hits: &mut [Vec<Hit>]) {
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
        for (hit, Repair { edits, needs, generated, elsewhere, .. }) in repairs {
            if let Some((path, edit)) = elsewhere.filter(|_| is_porting) {
                self.context.draft_edits(&path, vec![edit]);
            }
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
            asked.triggers.extend(overloads::triggers(unit));
            pasted::ask(unit, &mut asked);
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
        match hit.rule {
            rule if names::RULES.contains(&rule) => match includes::at(unit, hit.span) {
                Some(index) => includes::repair(unit, index, &self.top),
                None => names::repair(unit, hit, &self.kept),
            },
            _ if warps::is_about_lanes(hit) => self.warps.as_ref()?.repair(unit, hit),
            rule => REPAIRERS.iter().find(|(repaired, _)| *repaired == rule)?.1(unit, hit),
        }
    }
}

/// The hit as it stands in a project that was ported before; nothing if the header has seen to it.
fn unless_fixed(unit: &Unit, hit: Hit) -> Option<Hit> {
    match hit.rule {
        _ if hit.verdict == Verdict::Works => Some(hit),
        rule if names::RULES.contains(&rule) => (!names::is_fixed(unit, &hit)).then_some(hit),
        rule if rule == &cub::SORT => (!sorts::is_fixed(unit, &hit)).then_some(hit),
        rule if rule == &MISSING_OVERLOAD => (!overloads::is_fixed(unit, &hit)).then_some(hit),
        rule if rule == &different_value::RULE => (!values::is_fixed(unit, &hit)).then_some(hit),
        rule if rule == &pasted_names::RULE => (!pasted::is_fixed(unit, &hit)).then_some(hit),
        rule if warps::RULES.contains(&rule) => warps::unless_fixed(unit, hit),
        _ => Some(hit),
    }
}

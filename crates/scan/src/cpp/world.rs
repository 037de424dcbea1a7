//! The preprocessor: follows each source's includes in order, and decides every `#if` once for each platform.
//!
//! A header is decided where it is first included, with the macros that are in force there.

use std::sync::OnceLock;

use rayon::prelude::*;
use rocready_core::Reach;
use rocready_syntax::cpp::{Region, Step};
use rocready_syntax::guard::{Evaluator, Platform, Truth};

use super::builds::{Builds, Use, either};
use super::predefined::{ConditionScope, is_runtime_header};
use super::project::{FileId, Project};
use super::sight::Sight;
use crate::Target;
use crate::native::Builder;

/// How many headers one source may see. It keeps the work linear in the size of the project.
pub const MAX_VISIBLE_HEADERS: usize = 4096;

pub struct Worlds {
    pub cuda: World,
    /// Only says which headers CUDA includes; the claims behind it are those of the first target.
    pub cuda_uses: Vec<Use>,
    pub targets: Vec<TargetWorlds>,
}

pub struct TargetWorlds {
    pub rocm: World,
    /// ROCm as it would be with nvcc's macros. What differs from `rocm` is lost by accident, and not by a test for AMD.
    pub with_nvcc_macros: World,
    pub uses: Vec<Use>,
}

impl Worlds {
    pub fn decide(project: &Project, builds: &Builds, targets: &[Target]) -> Self {
        let world = |platform: &Platform, has_nvcc_macros| World::decide(project, builds, platform, has_nvcc_macros);
        let for_target = |(index, target): (usize, &Target)| {
            let (rocm, with_nvcc_macros) =
                rayon::join(|| world(&target.platform, false), || world(&target.platform, true));
            TargetWorlds { uses: rocm.uses(project, builds, index), rocm, with_nvcc_macros }
        };
        let (cuda, targets) =
            rayon::join(|| world(&Platform::Cuda, true), || targets.par_iter().enumerate().map(for_target).collect());
        Self { cuda_uses: cuda.uses(project, builds, 0), cuda, targets }
    }
}

pub struct World {
    pub platform: Platform,
    pub has_nvcc_macros: bool,
    pub files: Vec<Decided>,
}

#[derive(Clone, Default)]
pub struct Decided {
    /// For each branch so far, whether it is compiled where the file is.
    truths: Vec<Truth>,
    /// For each branch so far, whether it is compiled only once a switch is turned on.
    opt_ins: Vec<bool>,
    /// The offset up to which the file has been read.
    pub progress: u32,
    /// The source through which it was first included.
    pub root: Option<FileId>,
    /// The offset from which a header of the GPU runtime has been included, or one that is out of sight.
    pub runtime_from: Option<u32>,
    headers: OnceLock<Box<[FileId]>>,
}

impl World {
    pub fn truth(&self, file: FileId, region: Region) -> Truth {
        region.map_or(Truth::Yes, |branch| self.files[file].truths.get(branch).copied().unwrap_or(Truth::No))
    }

    pub fn is_opt_in(&self, file: FileId, region: Region) -> bool {
        region.is_some_and(|branch| self.files[file].opt_ins.get(branch) == Some(&true))
    }

    /// The most that the reach of code in a region can be.
    pub fn reach_limit(&self, file: FileId, region: Region) -> Reach {
        if self.is_opt_in(file, region) { Reach::Optional } else { Reach::Required }
    }

    /// The project's headers that a file may include, each with whether it does.
    pub fn includes(&self, project: &Project, id: FileId) -> impl Iterator<Item = (FileId, Use)> {
        let file = &project.files[id];
        let used = move |region| (self.truth(id, region), self.reach_limit(id, region));
        let pairs = file.included.iter().zip(&file.outline.includes);
        let uses = pairs.filter_map(move |(header, include)| Some(((*header)?, used(include.region))));
        uses.filter(|&(_, (truth, _))| truth != Truth::No)
    }

    /// The same headers alone, once the world is decided.
    pub fn headers_of(&self, project: &Project, id: FileId) -> &[FileId] {
        self.files[id].headers.get_or_init(|| self.includes(project, id).map(|(header, _)| header).collect())
    }

    fn decide(project: &Project, builds: &Builds, platform: &Platform, has_nvcc_macros: bool) -> Self {
        let count = project.files.len();
        let world = Self { platform: platform.clone(), has_nvcc_macros, files: vec![Decided::default(); count] };
        let mut walk = Walk {
            project,
            builds,
            world,
            entered: vec![0; count],
            clock: 0,
            started: 0,
            has_runtime: vec![false; count],
        };
        // GPU sources go first, since theirs is the view of a shared header that matters.
        let turn = |id: FileId| {
            let file = &project.files[id];
            (file.is_included, !file.is_source(), !file.has_extension(&["cu", "hip"]), !file.includes_gpu_header())
        };
        let mut roots: Vec<FileId> = (0..count).collect();
        roots.sort_by_cached_key(|&id| turn(id));
        for root in project.forced.iter().copied().chain(roots) {
            if walk.world.files[root].root.is_none() {
                walk.translate(root, builds.builders[root]);
            }
        }
        walk.world
    }

    /// How each file is used: headers take it from the files that include them.
    fn uses(&self, project: &Project, builds: &Builds, target: usize) -> Vec<Use> {
        let own = |id| builds.own_use(id, target).unwrap_or((Truth::No, Reach::Test));
        let mut uses: Vec<Use> = (0..project.files.len()).map(own).collect();
        for id in included_by_cycles_alone(project, builds) {
            uses[id] = (Truth::Yes, builds.context.reach_limit(project.files[id].path));
        }
        let mut pending: Vec<FileId> = (0..uses.len()).filter(|&id| uses[id].0 != Truth::No).collect();
        while let Some(id) = pending.pop() {
            for (header, (truth, reach)) in self.includes(project, id) {
                let wider = either(uses[header], (truth.and(uses[id].0), reach.min(uses[id].1)));
                if wider != std::mem::replace(&mut uses[header], wider) {
                    pending.push(header);
                }
            }
        }
        uses
    }
}

/// Headers that include each other, and that no other file leads to under any condition.
fn included_by_cycles_alone(project: &Project, builds: &Builds) -> Vec<FileId> {
    let mut is_led_to: Vec<bool> = (0..project.files.len()).map(|id| builds.own_use(id, 0).is_some()).collect();
    let mut pending: Vec<FileId> = (0..is_led_to.len()).filter(|&id| is_led_to[id]).collect();
    while let Some(id) = pending.pop() {
        let headers = project.files[id].included.iter().flatten().copied();
        pending.extend(headers.filter(|&header| !std::mem::replace(&mut is_led_to[header], true)));
    }
    (0..is_led_to.len()).filter(|&id| !is_led_to[id]).collect()
}

struct Walk<'a> {
    project: &'a Project<'a>,
    builds: &'a Builds<'a>,
    world: World,
    /// When each file was last entered. It is in sight if that is after the current source `started`.
    entered: Vec<usize>,
    clock: usize,
    started: usize,
    /// Whether a file includes the GPU runtime, directly or not.
    has_runtime: Vec<bool>,
}

/// A file that is being read.
struct Frame {
    file: FileId,
    step: usize,
    /// For each `#if`, whether one of its branches so far is taken: with any options, and by default.
    taken: Vec<[Truth; 2]>,
}

impl Walk<'_> {
    fn translate(&mut self, root: FileId, builder: Builder) {
        self.started = self.clock;
        for &forced in self.project.forced.iter().take(MAX_VISIBLE_HEADERS) {
            self.bring_into_sight(forced);
        }
        let mut stack = vec![self.enter(root, root, false)];
        while let Some(frame) = stack.last_mut() {
            let (id, file) = (frame.file, &self.project.files[frame.file]);
            match file.outline.steps.get(frame.step) {
                Some(&Step::Branch(branch)) => self.decide_branch(frame, branch, builder),
                Some(&Step::Include(index))
                    if self.world.truth(id, file.outline.includes[index].region) != Truth::No =>
                {
                    let (include, header) = (&file.outline.includes[index], file.included[index]);
                    self.world.files[id].progress = include.directive.start;
                    // The step is taken again once the header has been read.
                    if let Some(header) = header.filter(|&header| self.world.files[header].root.is_none()) {
                        let has_runtime = self.world.files[id].runtime_from.is_some();
                        stack.push(self.enter(header, root, has_runtime));
                        continue;
                    }
                    header.inspect(|&header| self.bring_into_sight(header));
                    if header.map_or_else(|| is_runtime_header(include), |header| self.has_runtime[header]) {
                        self.has_runtime[id] = true;
                        self.world.files[id].runtime_from.get_or_insert(include.directive.end);
                    }
                }
                Some(Step::Include(_)) => {}
                None => {
                    self.world.files[id].progress = u32::MAX;
                    stack.pop();
                    continue;
                }
            }
            frame.step += 1;
        }
    }

    fn enter(&mut self, file: FileId, root: FileId, has_runtime: bool) -> Frame {
        self.clock += 1;
        self.entered[file] = self.clock;
        self.world.files[file] =
            Decided { root: Some(root), runtime_from: has_runtime.then_some(0), ..Decided::default() };
        Frame { file, step: 0, taken: vec![[Truth::No; 2]; self.project.files[file].outline.conditionals.len()] }
    }

    /// Includes a header that has been decided already, and all that it includes.
    fn bring_into_sight(&mut self, header: FileId) {
        let mut pending = vec![header];
        while let Some(id) = pending.pop().filter(|_| self.clock - self.started < MAX_VISIBLE_HEADERS) {
            if self.entered[id] <= self.started {
                self.clock += 1;
                self.entered[id] = self.clock;
                pending.extend(self.world.includes(self.project, id).map(|(header, _)| header));
            }
        }
    }

    fn decide_branch(&mut self, frame: &mut Frame, index: usize, builder: Builder) {
        let outline = &self.project.files[frame.file].outline;
        let branch = &outline.branches[index];
        self.world.files[frame.file].progress = branch.directive.start;
        let ([taken, taken_by_default], outer) =
            (&mut frame.taken[branch.conditional], outline.conditionals[branch.conditional].outer);
        let mut truth = self.world.truth(frame.file, outer).and(!*taken);
        let mut is_opt_in = self.world.is_opt_in(frame.file, outer) || *taken_by_default == Truth::Yes;
        if truth != Truth::No {
            let rank = |file: FileId| self.entered[file].checked_sub(self.started + 1);
            let sight = Sight { project: self.project, world: &self.world, file: frame.file, rank: &rank };
            let decide = |by_default| {
                let scope = ConditionScope { sight, branch, builder, builds: self.builds, by_default };
                Evaluator::new(&self.world.platform, &scope).truth(&branch.condition)
            };
            let holds = decide(false);
            let by_default = if holds == Truth::Maybe && !self.world.has_nvcc_macros { decide(true) } else { holds };
            (truth, *taken, *taken_by_default) = (truth.and(holds), taken.or(holds), taken_by_default.or(by_default));
            is_opt_in |= by_default == Truth::No;
        }
        self.world.files[frame.file].opt_ins.push(is_opt_in && truth != Truth::No);
        self.world.files[frame.file].truths.push(truth);
    }
}

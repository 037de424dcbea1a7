//! What the files around one make of the warp's width. It is worked out only for files with work across lanes.

use std::sync::OnceLock;

use rocready_core::{Source, path};
use rocready_syntax::cpp::names_in;
use rustc_hash::FxHashSet;

use crate::unit::Unit;
use crate::warps::SWITCH;
use rocready_scan::cpp::model::library::SEE_THE_WAVE;
use rocready_scan::cpp::model::{Event, WaveSource};
use rocready_scan::cpp::predefined::{gfx_macro, mentions};
use rocready_scan::cpp::project::{FileId, Project};

pub struct Neighbours {
    includers: OnceLock<Vec<Vec<FileId>>>,
    /// The text of each file that goes by the hardware's width.
    wide: Vec<OnceLock<Option<Source>>>,
    mapped: OnceLock<Vec<FileId>>,
}

impl Neighbours {
    pub fn new(project: &Project) -> Self {
        let wide = project.files.iter().map(|_| OnceLock::new()).collect();
        Self { includers: OnceLock::new(), wide, mapped: OnceLock::new() }
    }

    /// The files that include this one, directly or not.
    fn above(&self, project: &Project, id: FileId) -> Vec<FileId> {
        let includers = self.includers.get_or_init(|| {
            let mut includers = vec![Vec::new(); project.files.len()];
            for (id, file) in project.files.iter().enumerate() {
                file.included.iter().flatten().for_each(|&header| includers[header].push(id));
            }
            includers
        });
        let (mut found, mut seen, mut done) = (vec![id], FxHashSet::from_iter([id]), 0);
        while let Some(&next) = found.get(done) {
            found.extend(includers[next].iter().filter(|&&file| seen.insert(file)));
            done += 1;
        }
        found.split_off(1)
    }

    fn wide_source(&self, unit: &Unit, id: FileId) -> Option<&Source> {
        let file = &unit.project.files[id];
        let read = || {
            let source = unit.porter.context.read(file.path)?;
            let text = source.text();
            let has = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
            let is_amd = |name: &str| gfx_macro(name).is_some() || name == "USE_ROCM" || name.ends_with("USE_HIP");
            let is_ported = file.outline.branches.iter().any(|branch| mentions(&branch.condition, &is_amd));
            let has_64 = unit.model.facts(id).iter().any(|fact| match fact.event {
                Event::UsesWaveSize(used) => used.source == WaveSource::Constant && used.origin.file as usize == id,
                event => event == Event::LanesFixedAt64,
            });
            let foreign = || SEE_THE_WAVE.split_whitespace().filter(|&word| !unit.project.declares(word));
            let uses_library = || foreign().any(|word| has(word) && names_in(text).any(|name| name == word));
            (has_64 || is_ported && has("warpSize") || uses_library()).then_some(source)
        };
        self.wide[id].get_or_init(read).as_ref()
    }

    pub fn sees_the_wave(&self, unit: &Unit, id: FileId) -> bool {
        self.wide_source(unit, id).is_some()
    }

    /// Whether a file that goes by the hardware's width includes this one, and uses one of these names from it.
    pub fn has_wide_user(&self, unit: &Unit, names: &FxHashSet<&str>) -> bool {
        let above = self.above(unit.project, unit.id);
        let uses = |source: &Source| names_in(source.text()).any(|name| names.contains(name));
        above.into_iter().any(|id| self.wide_source(unit, id).is_some_and(uses))
    }

    fn mapped(&self, project: &Project) -> &[FileId] {
        let is_mapped = |&id: &FileId| !project.files[id].outline.macros.named(SWITCH).is_empty();
        self.mapped.get_or_init(|| (0..project.files.len()).filter(is_mapped).collect())
    }

    /// Whether this file is compiled together with one that has warps of 32.
    pub fn shares_a_unit_with_32(&self, unit: &Unit) -> bool {
        let mapped = self.mapped(unit.project);
        let is_mapped = |id: &FileId| mapped.binary_search(id).is_ok();
        !mapped.is_empty()
            && (unit.headers_in_sight().keys().any(is_mapped)
                || self.above(unit.project, unit.id).iter().any(is_mapped))
    }

    /// Whether the kernels that this host code may launch have warps of 32: those beside it, or behind a header that it uses.
    pub fn launches_32(&self, unit: &Unit) -> bool {
        let files = &unit.project.files;
        let shares_header = |id: FileId| {
            let mut headers = files[id].included.iter().flatten();
            headers.any(|header| !unit.porter.headers.contains(*header) && unit.file.included.contains(&Some(*header)))
        };
        let is_near = |&id: &FileId| path::parent(files[id].path) == path::parent(unit.file.path) || shares_header(id);
        let has_wide_kernels = || {
            let mut near = (0..files.len()).filter(|&id| files[id].has_extension(&["cu", "hip"])).filter(is_near);
            near.any(|id| self.sees_the_wave(unit, id))
        };
        self.mapped(unit.project).iter().any(is_near) && !has_wide_kernels()
    }
}

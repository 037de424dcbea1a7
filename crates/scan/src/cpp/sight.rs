//! Which definitions of a name are in force at a place, on one platform.

use fixedbitset::FixedBitSet;
use rocready_syntax::cpp::{Definition, Definitions, Form};
use rocready_syntax::guard::Truth;
use rustc_hash::FxHashMap;

use super::project::{FileId, Project, Table};
use super::world::{MAX_VISIBLE_HEADERS, World};

/// How many of one file's definitions of a name are looked at, from the last one back.
const MAX_PER_FILE: usize = 16;
/// How many headers with the same name are looked at, from the nearest by path.
const MAX_HOLDERS: usize = 256;

#[derive(Clone, Copy)]
pub struct Sight<'a, 'r> {
    pub project: &'a Project<'a>,
    pub world: &'a World,
    pub file: FileId,
    /// For a header that is in sight, a number that is greater the later it is included.
    pub rank: &'r dyn Fn(FileId) -> Option<usize>,
}

#[derive(Default)]
pub struct Found<'a> {
    /// The definitions that may be in force, the latest first.
    pub live: Vec<(FileId, &'a Definition)>,
    /// Whether the search ended at a directive that is surely compiled.
    pub is_settled: bool,
    /// Whether a file in sight defines the name at all, if only under a condition that fails.
    pub is_in_sight: bool,
}

impl<'a> Sight<'a, '_> {
    pub fn macros(&self, name: &str, offset: u32) -> Found<'a> {
        self.find(name, self.project.table(self.file, Table::Macros), offset, Table::Macros)
    }

    /// Looks among the file's `own` definitions before `offset`, and then in the headers.
    pub fn find(&self, name: &str, own: &'a Definitions, offset: u32, table: Table) -> Found<'a> {
        let mut found = Found::default();
        self.look_in(self.file, own.named(name), offset, &mut found);
        if found.is_settled {
            return found;
        }
        let holders = self.project.holders(name, table);
        let first = holders.partition_point(|&file| file < self.file).saturating_sub(MAX_HOLDERS / 2);
        let others = holders[first..].iter().take(MAX_HOLDERS).filter(|&&file| file != self.file);
        let mut ranked: Vec<(usize, FileId)> = others.filter_map(|&file| Some(((self.rank)(file)?, file))).collect();
        ranked.sort_unstable();
        while let Some((_, file)) = ranked.pop().filter(|_| !found.is_settled) {
            self.look_in(
                file,
                self.project.table(file, table).named(name),
                self.world.files[file].progress,
                &mut found,
            );
        }
        found
    }

    fn look_in(&self, file: FileId, definitions: &'a [Definition], offset: u32, found: &mut Found<'a>) {
        found.is_in_sight |= definitions.iter().take(MAX_PER_FILE).any(|definition| definition.form != Form::Undefine);
        let earlier = &definitions[..definitions.partition_point(|definition| definition.span.start < offset)];
        for definition in earlier.iter().rev().take(MAX_PER_FILE) {
            let truth = self.world.truth(file, self.project.files[file].outline.region_at(definition.span.start));
            if truth != Truth::No && definition.form != Form::Undefine {
                found.live.push((file, definition));
            }
            if truth == Truth::Yes {
                found.is_settled = true;
                return;
            }
        }
    }
}

/// The headers that are included along with a file, each with a number that is greater the later it comes.
pub fn ranks(project: &Project, world: &World, file: FileId) -> FxHashMap<FileId, usize> {
    let (mut order, mut is_seen) = (Vec::new(), FixedBitSet::with_capacity(project.files.len()));
    let mut pending: Vec<FileId> = world.files[file].root.into_iter().chain([file]).collect();
    pending.extend(project.forced.iter().take(MAX_VISIBLE_HEADERS));
    while let Some(id) = pending.pop().filter(|_| order.len() < MAX_VISIBLE_HEADERS) {
        if !is_seen.put(id) {
            order.push(id);
            pending.extend(world.headers_of(project, id).iter().rev().filter(|&&header| !is_seen[header]));
        }
    }
    order.into_iter().zip(0..).collect()
}

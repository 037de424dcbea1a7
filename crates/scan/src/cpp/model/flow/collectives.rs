//! CUB's collectives and sorts.

use rocready_syntax::cpp::body::{Place, Segment, Site};

use super::Flow;
use crate::cpp::model::facts::{Event, Sign};
use crate::cpp::model::index::Symbol;
use crate::cpp::model::library;
use crate::cpp::model::value::{Role, Value};

impl Flow<'_> {
    /// A collective of CUB, as a type.
    pub(super) fn collective(&mut self, qualifier: Option<&str>, segment: &Segment, site: Site) -> Option<Value> {
        let name = segment.name.text;
        let is_warp = segment
            .arguments
            .as_ref()
            .and(name.strip_prefix("Warp").or(name.strip_prefix("Block")))
            .map(|_| name.starts_with('W'))?;
        let name = library::find(if is_warp { library::WARP_COLLECTIVES } else { library::BLOCK_COLLECTIVES }, name)?;
        let is_own = || !self.reader.entries(Symbol::of(name), self.frame().file).is_empty();
        if !qualifier.is_some_and(|namespace| namespace.ends_with("cub")) && is_own() {
            return None;
        }
        self.kernel.needs_whole_body = true;
        let arguments = self.template_arguments(Some(segment), site);
        if is_warp {
            match arguments.get(library::width_argument(name)) {
                None => self.note(segment.place, Event::WarpCollective(name)),
                Some(width) if width.as_plain_constant() == Some(32) => {
                    self.count_in_32(site.used, Some(Sign::Collective))
                }
                Some(width) => self.calculate_with(width),
            }
            return Some(Value::default());
        }
        // Further arguments may give the block a second and a third dimension.
        let is_flat = arguments.len() <= 4;
        let needs_whole_waves = match name {
            "BlockReduce" | "BlockScan" => false,
            "BlockLoad" | "BlockStore" => arguments.get(3).is_some_and(|algorithm| algorithm.as_constant() != Some(0)),
            _ => true,
        };
        if let Some(size) = arguments.get(1).filter(|_| is_flat && needs_whole_waves)
            && let (Some(threads), Some(place)) = (size.as_constant(), size.taint.chosen_at)
        {
            self.note(self.places[place.index()], Event::BlockCollective { threads });
        }
        Some(Value { role: Role::CollectiveType, ..Value::default() })
    }

    /// An operation of a block collective, which uses the storage that is declared at a place.
    pub(super) fn use_storage(&mut self, storage: Place, place: Place) {
        /// How many storages of one kernel are followed at a time.
        const MAX_STORAGES: usize = 16;
        if self.kernel.busy_storages.contains(&storage) {
            self.note(place, Event::StorageReused { storage });
        } else if self.runs && self.kernel.busy_storages.len() < MAX_STORAGES {
            self.kernel.busy_storages.push(storage);
        }
    }

    /// `DeviceRadixSort::SortKeys` and its kin, whose arguments after the storage are buffers, a count and two bits.
    pub(super) fn radix_sort(&mut self, name: &str, arguments: &[Value], place: Place) -> Option<()> {
        let keys = arguments.get(2)?;
        // A `DoubleBuffer` stands for an input and an output.
        let is_double = keys.declared.name == Some(const { Symbol::constant("DoubleBuffer") });
        let buffers = if name.contains("Pairs") { 2 } else { 1 } * if is_double { 1 } else { 2 };
        let first_bit = arguments.get(3 + buffers)?.as_constant().filter(|&bit| bit > 0)?;
        let width = keys.declared.bytes.filter(|_| !is_double).map(|bytes| 8 * i64::from(bytes));
        let reaches_end = arguments.get(4 + buffers).is_none_or(|end| {
            // No key has more than 64 bits.
            end.as_constant() == Some(width.unwrap_or(64))
        });
        reaches_end.then(|| self.note(place, Event::SortOfHighBits { first_bit }))
    }
}

//! Host code: launches, and the calls of the runtime that bear on them.

use rocready_syntax::cpp::Space;
use rocready_syntax::cpp::body::{Expression, Node, Place, Site};

use super::Flow;
use super::calls::addressed;
use super::conditions::MAX_IN_FORCE;
use super::frames::Call;
use super::kernel::{Kernel, MAX_BLOCK_THREADS};
use super::overloads::has_row;
use super::statements::dimensions;
use crate::cpp::model::facts::{Event, SharedRequest, WaveSource};
use crate::cpp::model::index::{EntryId, EntryKind};
use crate::cpp::model::library;
use crate::cpp::model::range::Range;
use crate::cpp::model::value::{Number, Parts, Role, Value};

/// What the host code of one trace has done so far.
#[derive(Default)]
pub(super) struct Host {
    /// How many host functions that lead to a launch are open below the first.
    pub depth: usize,
    pub knows_shared_limit: bool,
    /// Whether it has asked if kernels can use the host address of registered memory.
    asks_about_registered: bool,
    registered: Vec<Number>,
    has_unbounded_opt_in: bool,
    /// What the launches show of the values that size their blocks.
    block_bounds: Vec<(Number, Range)>,
}

impl Host {
    pub fn is_registered(&self, value: &Value) -> bool {
        let is_listed = |object: Number| self.registered.iter().rev().take(MAX_IN_FORCE).any(|it| *it == object);
        value.memory.is_some_and(|memory| !memory.is_loaded && is_listed(memory.object))
    }

    pub fn bounds_for_second_run(&mut self) -> Option<Vec<(Number, Range)>> {
        let host = std::mem::take(self);
        (host.has_unbounded_opt_in && !host.block_bounds.is_empty()).then_some(host.block_bounds)
    }
}

/// A launch, however it is spelled.
struct Launch {
    kernel: Value,
    grid: Value,
    block: Value,
    arguments: Option<Vec<Value>>,
    place: Place,
}

impl Flow<'_> {
    /// `kernel<<<configuration>>>(arguments)`.
    pub(super) fn launch(
        &mut self,
        kernel: &Expression,
        configuration: &[Expression],
        expressions: &[Expression],
        place: Place,
    ) {
        let (kernel, shape, arguments) =
            (self.evaluate(kernel), self.evaluate_all(configuration), self.evaluate_all(expressions));
        let [grid, block, rest @ ..] = &shape[..] else { return };
        if let Some(bytes) = rest.first() {
            self.request_shared(bytes, configuration[2].site.used, place, false);
        }
        for (argument, expression) in arguments.iter().zip(expressions) {
            if self.host.is_registered(argument) && !self.host.asks_about_registered {
                self.note(expression.site.used, Event::RegisteredArgument);
            }
        }
        self.start(Launch { kernel, grid: grid.clone(), block: block.clone(), arguments: Some(arguments), place });
    }

    /// Follows a call of the runtime or the driver, if it is one that matters.
    pub(super) fn runtime_call(&mut self, name: &str, expressions: &[Expression], site: Site) -> Option<()> {
        let place = site.used;
        let stem = ["cuda", "hip", "cu", "ROCREADY_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let word = |index: usize| match expressions.get(index).map(|expression| &expression.kind) {
            Some(Node::Path(path)) => path.name(),
            _ => "",
        };
        match (stem, expressions) {
            ("LaunchKernelGGL", [kernel, rest @ ..]) if rest.len() >= 4 => {
                self.launch(kernel, &rest[..4], &rest[4..], place)
            }
            ("LaunchKernel" | "ModuleLaunchKernel", [_, _, _, _, block, _, _, bytes, ..]) => {
                let values = self.evaluate_all(expressions);
                self.request_shared(&values[7], bytes.site.used, place, false);
                if values[4].role == Role::Times32 {
                    self.note(block.site.used, Event::ModuleLaunchIn32s);
                }
            }
            ("LaunchKernel" | "LaunchCooperativeKernel", [_, _, _, _, rest @ ..]) => {
                let values = self.evaluate_all(expressions);
                if let Some(bytes) = rest.first() {
                    self.request_shared(&values[4], bytes.site.used, place, false);
                }
                let [kernel, grid, block] = [0, 1, 2].map(|index| values[index].clone());
                self.start(Launch { kernel, grid, block, arguments: None, place });
            }
            ("FuncSetAttribute" | "KernelSetAttribute", _) => {
                let index = (0..expressions.len())
                    .find(|&index| library::find(library::SHARED_OPT_IN, word(index)).is_some())?;
                let size = expressions.get(index + 1)?;
                let bytes = self.evaluate(size);
                self.mark_read(expressions[index].site);
                self.request_shared(&bytes, size.site.used, site.written, true);
            }
            ("DeviceGetAttribute", [result, attribute, ..])
                if library::find(library::WAVE_SIZE_ATTRIBUTES, word(1)).is_some() =>
            {
                let value = self.wave_size(attribute.site, WaveSource::WarpSize);
                self.assign(addressed(result)?, value, None);
            }
            ("DeviceGetAttribute", _) if word(1).contains("CanUseHostPointer") => {
                self.host.asks_about_registered = true
            }
            ("ASK_WARP_SIZE" | "ASK_DRIVER_WARP_SIZE", [result, ..]) => {
                drop(self.assign(addressed(result)?, Value::warp_of_32(), None))
            }
            ("HostRegister" | "MemHostRegister" | "HostUnregister", [pointer, ..]) => {
                let object = self.evaluate(pointer).memory?.object;
                self.host.registered.retain(|other| *other != object);
                self.host.registered.extend((stem != "HostUnregister" && self.runs).then_some(object));
            }
            _ => return None,
        }
        Some(())
    }

    fn request_shared(&mut self, bytes: &Value, size: Place, place: Place, is_opt_in: bool) {
        self.host.has_unbounded_opt_in |= is_opt_in && bytes.range.most().is_none();
        if is_opt_in || bytes.range.low > 0 {
            let request =
                SharedRequest { bytes: bytes.range, size, is_opt_in, knows_limit: self.host.knows_shared_limit };
            self.note(place, Event::SharedRequest(request));
        }
    }

    fn start(&mut self, launch: Launch) {
        let block = dimensions(&launch.block).map(|size| self.narrowed(size));
        for size in block.iter().filter(|size| size.as_constant().is_none() && size.number != Number::NONE) {
            let most = match block.iter().filter(|other| other.number == size.number).count() {
                1 => MAX_BLOCK_THREADS,
                2 => 32,
                _ => 10,
            };
            self.host.block_bounds.push((size.number, Range::within(1, most)));
        }
        let Some(Parts::Function { name, arguments, file }) = launch.kernel.parts.as_deref().filter(|_| self.runs)
        else {
            return;
        };
        let index = self.reader.program.index;
        let is_kernel = |id: &EntryId| index.entry(*id).kind == EntryKind::Function(Space::Kernel);
        let mut kernels: Vec<EntryId> =
            self.reader.entries(*name, *file as usize).iter().copied().filter(is_kernel).collect();
        if kernels.is_empty() {
            kernels.extend(self.reader.kernel_beside(*name, *file as usize).filter(is_kernel));
        }
        let grid = dimensions(&launch.grid);
        let given = || block.iter().chain(&grid).chain(launch.arguments.iter().flatten());
        let has_wave_size = given().chain(arguments).any(|value| value.taint.wave_size.is_some());
        let has_types = given().chain(arguments).any(has_row);
        // What the launch brings along can make any of a kernel's statements matter.
        let brings = |id: EntryId| has_wave_size || has_types && !index.entry(id).template.range().is_empty();
        kernels.retain(|&id| index.entry(id).is_root || brings(id));
        // The host works out how many warps of 32 a block has, and sizes the grid by that.
        let threads = block[0].as_plain_constant();
        let counts_warps = threads.is_some_and(|threads| {
            grid.iter()
                .filter_map(|size| size.taint.divided_by_32)
                .any(|total| i64::from(total.get()).checked_rem(threads) == Some(0))
        });
        let call = Call {
            template_arguments: arguments.clone(),
            arguments: launch.arguments.clone(),
            place: launch.place,
            ..Call::default()
        };
        let shape = block
            .iter()
            .chain(&grid)
            .fold(Number::of(counts_warps), |sum, size| Number::of((sum, size.taint.wave_size)));
        let digest = block.iter().fold(Number::of((call.digest(), shape)), |sum, size| Number::of((sum, size.range)));
        let is_conditional = self.conditions.iter().any(|condition| !condition.is_decided);
        let knows_amd = self.reader.program.project.files[launch.place.file as usize].tests_for_amd;
        if let Some(arguments) = &launch.arguments {
            kernels = self.best_overloads(kernels, arguments);
        }
        for id in kernels {
            self.once(id, digest, |flow, has_room| {
                let kernel = Kernel {
                    is_on_device: true,
                    block: has_room.then(|| block.clone()),
                    is_conditional,
                    needs_whole_body: brings(id),
                    ..Kernel::default()
                };
                flow.in_kernel(kernel, |flow| {
                    flow.enter_from_start(id, &if has_room { call.clone() } else { Call::default() });
                    let uses_hardware = flow.kernel.summary.wave_size.is_some();
                    block.iter().chain(&grid).for_each(|size| flow.calculate_with(size));
                    // A block of 32 threads is taken for a warp, and so is each row of a block with rows of 32.
                    let is_one_row = block[1].as_constant() == Some(1);
                    let has_rows_of_32 =
                        threads == Some(32) && if is_one_row { uses_hardware } else { flow.kernel.reads_row };
                    flow.kernel.summary.counts_in_32 |= (has_rows_of_32 || counts_warps && uses_hardware) && !knows_amd;
                });
                Value::default()
            });
        }
    }
}

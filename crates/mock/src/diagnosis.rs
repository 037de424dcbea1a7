//! Tells the user what a kernel or a copy did wrong, and where.

use std::collections::BTreeSet;
use std::sync::Mutex;

use rocready_codeobj::demangled;
use rocready_isa::{Fault, FaultKind, Finding, Location, Step};

use crate::agent::Agent;
use crate::boundary::Span;
use crate::loader::{Frame, Image};
use crate::memory::{Block, Neighbour, Origin, PINNED};
use crate::runtime::Runtime;
use crate::trace::{self, Event, hex};
use crate::{handlers, launcher};

const NO_LINES: &str = "\n  Compile with -g to see source lines.";

/// The launch in which a fault happened.
pub struct Scene<'a> {
    pub runtime: &'a Runtime,
    pub gpu: Agent,
    pub image: &'a Image,
    pub symbol: &'a str,
    /// The address of the kernel's arguments.
    pub arguments: u64,
}

/// A headline, and labelled lines under it.
struct Report {
    text: String,
}

impl Report {
    fn new(headline: impl ToString) -> Self {
        Self { text: headline.to_string() }
    }

    fn add(&mut self, label: &str, line: impl AsRef<str>) {
        self.text += format!("\n  {label:<10} {}", line.as_ref()).trim_end();
    }

    /// Tells whether there were source lines.
    fn add_frames(&mut self, frames: &[Frame], indent: &str) -> bool {
        for (depth, Frame { function, place }) in frames.iter().enumerate() {
            let line = place.as_ref().map_or_else(|| function.clone(), |place| format!("{place}, in {function}"));
            self.add(&format!("{indent}{}", if depth == 0 { "at" } else { "inlined at" }), line);
        }
        frames.iter().any(|frame| frame.place.is_some())
    }

    /// Says what lies at or near an address.
    fn add_memory(&mut self, address: u64, neighbour: Option<&Neighbour>) {
        let Some(Neighbour { block, freed_at }) = neighbour else {
            let kind =
                if address < 1 << 16 { "a null pointer" } else { "host memory that is not pinned, or a stray pointer" };
            return self.add("memory", format!("near no allocation: {kind}"));
        };
        let state = if freed_at.is_some() { ", which was freed" } else { "" };
        self.add("memory", format!("{} {}{state}", position(address, block.span), name(block)));
        let allocated_at = if let Origin::Allocated { site, .. } = &block.origin { Some(site) } else { None };
        for (label, site) in [("allocated", allocated_at), ("freed", freed_at.as_ref())] {
            site.and_then(|site| site.source_line()).into_iter().for_each(|line| self.add(label, line));
        }
    }

    fn finish(self) -> String {
        trace::emit(|| Event::new("fault", self.text.as_str()));
        self.text
    }
}

impl Scene<'_> {
    pub fn explain(&self, fault: &Fault) -> String {
        self.describe(&fault.kind, fault).finish()
    }

    /// Warns once for each kernel.
    pub fn warn_of_overread(&self, fault: &Fault) {
        static WARNED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        if crate::lock(&WARNED).insert(self.symbol.to_owned()) {
            launcher::say(
                self.describe(format_args!("warning: {}; it gives zero, as on hardware", fault.kind), fault).text,
            );
        }
    }

    fn describe(&self, headline: impl ToString, fault: &Fault) -> Report {
        let mut report = self.report(headline);
        if fault.pc == 0 {
            return report;
        }
        let lane = fault.lane.map(|lane| format!(", lane {lane}")).unwrap_or_default();
        let thread = fault.thread.map(|thread| format!(", thread {}", triple(thread))).unwrap_or_default();
        report.add("block", format!("{}{thread}, wave {}{lane}", triple(fault.block), fault.wave));
        if let FaultKind::BadAddress { address, size, .. } = fault.kind {
            self.add_allocation(&mut report, address, size);
        }
        if !report.add_frames(&self.frames(fault.pc), "") {
            report.text += NO_LINES;
        }
        report
    }

    fn frames(&self, pc: u64) -> Vec<Frame> {
        self.runtime.loader.image_at(pc).map(|image| image.frames(pc)).unwrap_or_default()
    }

    /// The report of a race or an uninitialized value, unless the same lines have had one.
    pub fn explain_once(&self, finding: &Finding) -> Option<String> {
        type Seen = (BTreeSet<Vec<u64>>, BTreeSet<Vec<String>>);
        static SEEN: Mutex<Seen> = Mutex::new((BTreeSet::new(), BTreeSet::new()));
        let (addresses, lines) = &mut *crate::lock(&SEEN);
        // A compiler makes many instructions of one line, and a template many kernels.
        let line = |step: &Step| self.frames(step.pc).iter().map(Frame::line).collect::<String>();
        let steps = &finding.steps[..finding.identifying_steps];
        let kind = finding.headline.split([',', ';']).next().unwrap_or_default().split(' ').take(4).collect();
        let key = || steps.iter().map(line).chain([kind]).collect::<BTreeSet<_>>().into_iter().collect();
        if !addresses.insert(finding.steps.iter().map(|step| step.pc).collect()) || !lines.insert(key()) {
            return None;
        }
        let mut report = self.report(&finding.headline);
        match finding.memory {
            Some(Location::Global(address)) => {
                report.add_memory(address & !PINNED, self.runtime.memory.nearest(address).as_ref())
            }
            Some(Location::Lds(offset) | Location::PastLds(offset)) => {
                report.add("memory", format!("offset {offset} of the block's shared memory"))
            }
            Some(Location::Scratch(offset)) => report.add("memory", format!("offset {offset} of the thread's stack")),
            None => {}
        }
        let mut has_lines = false;
        for step in &finding.steps {
            report.add(step.label, if step.actor.is_empty() { String::new() } else { format!("by {}", step.actor) });
            has_lines |= report.add_frames(&self.frames(step.pc), "  ");
        }
        report.text += if has_lines { "" } else { NO_LINES };
        Some(report.finish())
    }

    pub fn too_much_shared_memory(&self, fixed: u32, total: u32) -> String {
        let limit = self.runtime.facts().lds_bytes;
        let mut report = self
            .report(format!("a launch asks for {total} bytes of shared memory (LDS), and a block can have {limit}"));
        report.add("shared", format!("{fixed} bytes static, {} bytes dynamic", total.saturating_sub(fixed)));
        report.finish()
    }

    fn report(&self, headline: impl ToString) -> Report {
        let mut report = Report::new(headline);
        report.add("kernel", format!("{}, on {} ({})", demangled(self.symbol), self.gpu, self.runtime.facts().gfx));
        report
    }

    fn add_allocation(&self, report: &mut Report, address: u64, size: u32) {
        let (is_host_address, address) = (address & PINNED == 0, address & !PINNED);
        let neighbour = self.runtime.memory.nearest(address);
        // An access that starts inside its allocation goes wrong where that ends.
        let straddled = neighbour.as_ref().map(|found| found.block.span).filter(|span| span.contains(address));
        let first_bad = straddled.map(Span::end).filter(|&end| address + u64::from(size) > end).unwrap_or(address);
        report.add_memory(first_bad, neighbour.as_ref());
        let Some(Neighbour { block, freed_at }) = neighbour else { return };
        let points_into_block =
            |&(_, offset): &(usize, u32)| self.argument(offset).is_some_and(|at| block.span.contains(at & !PINNED));
        if let Some((number, _)) = self.image.pointer_arguments(self.symbol).into_iter().find(points_into_block) {
            report.add("passed as", format!("argument {number}"));
        }
        if freed_at.is_none() && !block.admits(self.gpu) {
            report.add("access", format!("{} was not given peer access to it", self.gpu));
        } else if is_host_address && matches!(block.origin, Origin::Locked) && block.span.contains(address) {
            report.add("access", "this is the host's address of it; hipHostGetDevicePointer gives the GPU's");
        }
    }

    fn argument(&self, offset: u32) -> Option<u64> {
        let address = self.arguments.checked_add(offset.into())?;
        let span = self.runtime.memory.holding(address)?.span;
        Some(u64::from_le_bytes(span.part(address - span.start(), 8)?.to_vec().try_into().ok()?))
    }
}

/// `address` is the first byte of `span` that a GPU may not touch.
pub fn bad_copy(runtime: &Runtime, access: &str, span: Span, address: u64) {
    let (size, start) = (span.size(), span.start());
    let mut report =
        Report::new(format!("a copy's {access} of {size} bytes at {start:#x}, which the GPU may not touch"));
    report.add_memory(address, runtime.memory.nearest(address).as_ref());
    launcher::say(report.finish());
}

/// Does what the real runtime does when a GPU touches a page that is not there. Only an injected fault can be
/// survived: a program that goes on after a real one might still exit with 0.
pub fn memory_fault(gpu: Agent, address: u64, is_injected: bool) {
    trace::emit(|| Event::new("memory_fault", hex(address)).with("agent", gpu.to_string()));
    let is_handled = handlers::raise_memory_fault(gpu, address);
    if is_injected && is_handled {
        return;
    }
    if is_injected {
        // The real runtime's words, for tools that read logs.
        launcher::say(format_args!(
            "Memory access fault by GPU node-{} (Agent handle: {:#x}) on address {address:#x}. \
             Reason: Page not present or supervisor privilege.",
            gpu.node(),
            gpu.0
        ));
    }
    std::process::abort();
}

fn position(address: u64, span: Span) -> String {
    match (span.start().checked_sub(address), address.checked_sub(span.end())) {
        (Some(before @ 1..), _) => format!("{before} bytes before"),
        (_, Some(after)) => format!("{after} bytes after the end of"),
        _ => format!("{} bytes into", address - span.start()),
    }
}

fn name(block: &Block) -> String {
    let (size, start) = (block.span.size(), block.span.start());
    match &block.origin {
        Origin::Allocated { pool, number, .. } => {
            format!("allocation {number} ({size} bytes of {} memory at {start:#x})", pool.owner())
        }
        Origin::Locked => format!("{size} bytes of pinned host memory at {start:#x}"),
        Origin::Managed => format!("{size} bytes of managed memory at {start:#x}"),
        Origin::Mapped(pool) => format!("{size} bytes of {} memory that is mapped at {start:#x}", pool.owner()),
        Origin::Code(_) => format!("the code and variables of a code object at {start:#x}"),
        Origin::Runtime(purpose) => format!("the memory of {purpose} at {start:#x}"),
    }
}

fn triple([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

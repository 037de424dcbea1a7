//! The least runtime that can run a kernel: a loader, and memory at made-up addresses.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use object::{Object, ObjectSegment, ObjectSymbol};
use rocready_isa::{CodeCache, Dispatch, Fault, Host, Region, Statistics, Target};

use crate::tools;

/// A code object for `target`.
pub fn compile(source: &Path, target: Target, flags: &[&str]) -> Vec<u8> {
    let output = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut hipcc = Command::new(tools::toolchain().join("bin/hipcc"));
    hipcc.args(["-x", "hip", "-std=c++20", "-w", "-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output"]);
    hipcc.arg(format!("--offload-arch={}", target.name())).arg("-I").arg(tools::program("")).args(flags);
    tools::stdout(hipcc.arg(source).arg("-o").arg(&output));
    std::fs::read(output).unwrap()
}

/// Runs a test for each target at the same time.
pub fn on_each_target(test: impl Fn(Target) + Sync) {
    std::thread::scope(|scope| {
        for target in Target::ALL {
            std::thread::Builder::new()
                .name(target.name().into())
                .spawn_scoped(scope, {
                    let test = &test;
                    move || test(target)
                })
                .unwrap();
        }
    });
}

struct Allocation {
    size: u64,
    words: Vec<AtomicU64>,
    writable: bool,
}

/// Each allocation begins at a multiple of this.
const SPACING: u64 = 1 << 32;

pub struct Gpu {
    target: Target,
    code_object: Vec<u8>,
    allocations: Vec<Allocation>,
    code: CodeCache,
    pub dynamic_lds: u32,
    /// The host stores 1 here when the kernel waits for it.
    pub answer: Option<u64>,
    pub interrupts: Cell<u32>,
    /// How often the host says that the dispatch is not cancelled.
    pub patience: Cell<u64>,
}

impl Gpu {
    pub fn load(target: Target, code_object: &[u8]) -> Self {
        let mut image = Vec::new();
        for segment in object::File::parse(code_object).unwrap().segments() {
            let (start, data) = (segment.address() as usize, segment.data().unwrap());
            image.resize(image.len().max(start + segment.size() as usize), 0);
            image[start..][..data.len()].copy_from_slice(data);
        }
        let mut gpu = Self {
            target,
            code_object: code_object.to_vec(),
            allocations: Vec::new(),
            code: CodeCache::default(),
            dynamic_lds: 0,
            answer: None,
            interrupts: Cell::new(0),
            patience: Cell::new(1_000_000),
        };
        gpu.allocate(&image, false);
        gpu
    }

    pub fn allocate(&mut self, bytes: &[u8], writable: bool) -> u64 {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)).into();
        self.allocations.push(Allocation {
            size: bytes.len() as u64,
            words: bytes.chunks(8).map(word).collect(),
            writable,
        });
        self.allocations.len() as u64 * SPACING
    }

    pub fn zeros(&mut self, bytes: usize) -> u64 {
        self.allocate(&vec![0; bytes], true)
    }

    pub fn read(&self, allocation: u64) -> Vec<u64> {
        self.region(allocation).unwrap().words.iter().map(|word| word.load(Relaxed)).collect()
    }

    pub fn launch(&mut self, kernel: &str, blocks: u32, threads: u32, arguments: &[u64]) -> Result<Statistics, Fault> {
        self.launch_grid(kernel, [blocks * threads, 1, 1], [threads, 1, 1], arguments)
    }

    pub fn launch_grid(
        &mut self,
        kernel: &str,
        grid: [u32; 3],
        block: [u32; 3],
        arguments: &[u64],
    ) -> Result<Statistics, Fault> {
        let symbol = object::File::parse(&*self.code_object)
            .unwrap()
            .symbol_by_name(&format!("{kernel}.kd"))
            .map(|symbol| symbol.address());
        let arguments: Vec<_> = arguments.iter().flat_map(|argument| argument.to_le_bytes()).collect();
        let dispatch = Dispatch {
            target: self.target,
            descriptor: SPACING + symbol.unwrap_or_else(|| panic!("there is no kernel {kernel}")),
            grid,
            block,
            kernarg: self.allocate(&arguments, false),
            packet: 0,
            queue: 0,
            id: 0,
            lds_size: self.dynamic_lds,
            scratch_size: 4096,
            checks: Default::default(),
        };
        let mut code = std::mem::take(&mut self.code);
        let result = rocready_isa::run(&dispatch, &Default::default(), &mut code, self);
        self.code = code;
        result
    }
}

impl Host for Gpu {
    fn region(&self, address: u64) -> Option<Region<'_>> {
        let Allocation { size, words, writable } = self.allocations.get((address / SPACING).checked_sub(1)? as usize)?;
        (address % SPACING < *size).then_some(Region::of_words(address / SPACING * SPACING, *size, words, *writable))
    }

    fn interrupt(&self, _: u32) {
        self.interrupts.set(self.interrupts.get() + 1);
    }

    fn wait(&self, rounds: u64) -> ControlFlow<()> {
        if let Some(address) = self.answer {
            self.region(address).unwrap().words[0].store(1, Relaxed);
        }
        if rounds < 50 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn cancelled(&self) -> bool {
        self.patience.replace(self.patience.get().saturating_sub(1)) == 0
    }
}

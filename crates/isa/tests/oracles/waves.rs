//! Runs the kernels of programs/waves.hip, which check themselves.

use crate::decoder::Tally;
use crate::gpu::{self, Gpu};
use crate::tools;

#[test]
fn wave_and_memory_instructions_do_what_plain_code_does() {
    let source = tools::program("waves.hip");
    let text = std::fs::read_to_string(&source).unwrap();
    let kernels: Vec<_> =
        text.lines().filter_map(|line| Some(line.strip_prefix("TEST(")?.split_once(')')?.0)).collect();
    assert!(kernels.len() > 10);
    // The second uses the hardware's float atomics, and has LLVM add a wave's atomics up through DPP first.
    let builds: [&[&str]; 2] =
        [&["-O0"], &["-O2", "-munsafe-fp-atomics", "-mllvm", "-amdgpu-atomic-optimizer-strategy=DPP"]];
    gpu::on_each_target(|target| {
        for flags in builds {
            let code_object = gpu::compile(&source, target, &[flags, &["-fwrapv", "-fno-strict-aliasing"]].concat());
            let mut tally = Tally::default();
            tally.check_code_object(target, &code_object);
            tally.assert_no_differences();
            let mut gpu = Gpu::load(target, &code_object);
            for kernel in &kernels {
                let (failed, memory) = (gpu.zeros(8), gpu.zeros(4096));
                let done = gpu.launch(kernel, 1, 128, &[failed, memory]);
                done.unwrap_or_else(|fault| panic!("{kernel} with {flags:?}: {fault} {fault:x?}"));
                assert_eq!(gpu.read(failed), [0], "{kernel} with {flags:?} failed at this line of waves.hip");
            }
        }
    });
}

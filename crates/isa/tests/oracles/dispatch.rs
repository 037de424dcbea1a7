//! Faults, and the progress of waves that wait. The kernels are in programs/dispatch.hip.

use std::sync::LazyLock;

use rocready_isa::{Access, FaultKind, Target};

use crate::gpu::{self, Gpu};
use crate::tools;

static CODE: LazyLock<[Vec<u8>; Target::ALL.len()]> = LazyLock::new(|| Target::ALL.map(|target| compile(target, &[])));

fn compile(target: Target, flags: &[&str]) -> Vec<u8> {
    gpu::compile(&tools::program("dispatch.hip"), target, flags)
}

fn on_each_gpu(test: impl Fn(&mut Gpu, Target)) {
    Target::ALL.into_iter().zip(&*CODE).for_each(|(target, code)| test(&mut Gpu::load(target, code), target));
}

#[test]
fn an_overrun_by_one_element_names_its_block_lane_and_thread() {
    on_each_gpu(|gpu, target| {
        let to = gpu.zeros(4 * 167);
        gpu.launch("fill", 3, 96, &[to, 167]).expect("lanes that are switched off touch nothing");
        let fault = gpu.launch("fill", 3, 96, &[to, 168]).unwrap_err();
        assert_eq!(fault.kind, FaultKind::BadAddress { address: to + 4 * 167, size: 4, access: Access::Write });
        let wave_size = tools::wave_size(target);
        assert_eq!((fault.block, fault.thread), ([1, 0, 0], Some([71, 0, 0])));
        assert_eq!((fault.wave, fault.lane), (71 / wave_size, Some(71 % wave_size)));
    });
}

#[test]
fn scalar_loads_and_read_only_memory_are_checked() {
    on_each_gpu(|gpu, _| {
        let (to, from) = (gpu.zeros(4), gpu.allocate(&[7; 12], false));
        gpu.launch("copy_one", 1, 1, &[to, from, 2]).unwrap();
        assert_eq!(gpu.read(to), [0x0707_0707]);
        let overrun = gpu.launch("copy_one", 1, 1, &[to, from, 3]).unwrap_err().kind;
        assert_eq!(overrun, FaultKind::BadAddress { address: from + 12, size: 4, access: Access::Read });
        let write = gpu.launch("copy_one", 1, 1, &[from, to, 0]).unwrap_err().kind;
        assert_eq!(write, FaultKind::BadAddress { address: from, size: 4, access: Access::Write });
    });
}

#[test]
fn shared_memory_and_the_stack_end_where_the_dispatch_says() {
    on_each_gpu(|gpu, _| {
        let to = gpu.zeros(400);
        gpu.dynamic_lds = 400;
        gpu.launch("dynamic_shared", 1, 100, &[to]).unwrap();
        gpu.dynamic_lds = 396;
        let overrun = gpu.launch("dynamic_shared", 1, 100, &[to]).unwrap_err().kind;
        assert_eq!(overrun, FaultKind::LdsOverrun { offset: 396, size: 4, access: Access::Write, limit: 396 });
        let fault = gpu.launch("stack", 1, 8, &[to, 2000]).unwrap_err();
        assert!(matches!(fault.kind, FaultKind::ScratchOverrun { offset: 8000.., limit: 4096, .. }), "{fault}");
        assert_eq!(fault.lane, Some(3));
    });
}

#[test]
fn an_impossible_dispatch_is_refused_before_it_starts() {
    on_each_gpu(|gpu, target| {
        let error = gpu.launch("trap", 1, 1025, &[0]).unwrap_err().to_string();
        assert_eq!(error, "a block of 1025 x 1 x 1 threads is asked for, and a block has 1 to 1024");
        assert_eq!(gpu.launch("trap", 0, 64, &[0]).unwrap().waves, 0);
        let most = if target == Target::Gfx950 { 163_840 } else { 65_536 };
        gpu.dynamic_lds = most + 1;
        let error = gpu.launch("trap", 1, 1, &[0]).unwrap_err().to_string();
        assert_eq!(
            error,
            format!("{} bytes of shared memory (LDS) are asked for, and a block can have {most}", most + 1)
        );
    });
}

#[test]
fn a_trap_or_an_unknown_instruction_stops_the_run_when_it_is_reached() {
    on_each_gpu(|gpu, _| {
        let fault = gpu.launch("trap", 9, 64, &[5]).unwrap_err();
        assert_eq!((fault.kind, fault.block), (FaultKind::Trap { code: 2 }, [5, 0, 0]));
        gpu.launch("unknown", 1, 1, &[0]).unwrap();
        let error = gpu.launch("unknown", 1, 1, &[1]).unwrap_err().to_string();
        assert!(error.contains("v_qsad_pk_u16_u8") || error.contains("image_get_resinfo"), "{error}");
    });
}

#[test]
fn partial_blocks_cover_a_ragged_grid_exactly() {
    on_each_gpu(|gpu, _| {
        let to = gpu.zeros(8 * 105);
        gpu.launch_grid("places", [5, 7, 3], [2, 4, 2], &[to]).unwrap();
        assert_eq!(gpu.read(to), [1; 105]);
    });
}

#[test]
fn blocks_that_wait_for_each_other_finish_the_same_way_each_time() {
    on_each_gpu(|gpu, _| {
        for counts in [0, 1] {
            let [first, second] = [(); 2].map(|()| {
                let arrived = gpu.zeros(16);
                (gpu.launch("grid_barrier", 20, 128, &[arrived, 20, counts]).unwrap(), gpu.read(arrived))
            });
            assert_eq!(first.1[0], 40);
            assert_eq!(first, second);
        }
        let flag = gpu.zeros(8);
        gpu.launch("wait_at_barriers", 30, 128, &[flag, 29]).unwrap();
    });
}

#[test]
fn waves_that_wait_for_later_waves_finish() {
    on_each_gpu(|gpu, _| {
        let order = gpu.zeros(8);
        gpu.launch("last_wave_first", 1, 256, &[order]).unwrap();
        assert_eq!(gpu.read(order), [3210]);
    });
}

#[test]
fn the_host_gets_its_turn_and_may_give_up() {
    on_each_gpu(|gpu, _| {
        let answer = gpu.zeros(8);
        assert_eq!(gpu.launch("ask_the_host", 1, 1, &[answer]).unwrap_err().kind, FaultKind::Deadlock);
        assert_eq!(gpu.launch("wait_at_barriers", 3, 128, &[answer, 3]).unwrap_err().kind, FaultKind::Deadlock);
        gpu.answer = Some(answer);
        gpu.launch("ask_the_host", 1, 1, &[answer]).unwrap();
        assert_eq!(gpu.interrupts.get(), 2);
        gpu.patience.set(100);
        assert_eq!(gpu.launch("count_for_ever", 1, 1, &[answer]).unwrap_err().kind, FaultKind::Cancelled);
    });
}

#[test]
fn the_descriptor_decides_denormals_preloading_and_the_wave_size() {
    let halved = |target, flags: &[&str]| {
        let mut gpu = Gpu::load(target, &compile(target, flags));
        let values = gpu.allocate(&[f32::MIN_POSITIVE.to_le_bytes(); 64].concat(), true);
        (gpu.launch("halve", 1, 64, &[values]).unwrap().waves, f32::from_bits(gpu.read(values)[31] as u32))
    };
    let denormal = f32::MIN_POSITIVE / 2.0;
    assert_eq!(halved(Target::Gfx90a, &["-fgpu-flush-denormals-to-zero"]), (1, 0.0));
    assert_eq!(halved(Target::Gfx942, &["-mllvm", "-amdgpu-kernarg-preload-count=4"]), (1, denormal));
    assert_eq!(halved(Target::Gfx1100, &["-mwavefrontsize64"]), (1, denormal));
}

#[test]
fn gfx90a_has_a_barrier_for_the_whole_grid() {
    let mut gpu = Gpu::load(Target::Gfx90a, &CODE[Target::Gfx90a as usize]);
    let arrived = gpu.zeros(16);
    gpu.launch("hardware_grid_barrier", 10, 128, &[arrived, 20]).unwrap();
    assert_eq!(gpu.read(arrived), [1280, 1280]);
}

#[test]
fn a_load_widened_past_the_end_of_shared_memory_is_no_fault() {
    on_each_gpu(|gpu, _| {
        let to = gpu.zeros(8);
        gpu.launch("three_shorts", 1, 3, &[to]).unwrap();
        assert_eq!(gpu.read(to), [0x0003_0002_0001]);
    });
}

//! Each GPU that the mock can be, under the real runtime.

use crate::programs::{ALL_GPUS, for_all_gpus};
use crate::run::run;

#[test]
fn each_gpu_has_its_formats_and_its_shared_memory_on_one_core_or_several() {
    for (gfx, options) in ALL_GPUS.into_iter().flat_map(|gfx| ["--check all", "--jobs 3"].map(|options| (gfx, options)))
    {
        let printed = format!("{} KiB, right, 7ffaffcb\n", if gfx == "gfx950" { 160 } else { 64 });
        run(&format!("--target {gfx} {options}"), for_all_gpus("generations"), "").prints(&printed);
    }
}

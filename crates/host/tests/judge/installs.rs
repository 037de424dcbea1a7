//! The PyTorch and the ROCm that the fixes install.

use crate::check;

const AMD_10_0: &str = r#"/python/torch/version="2.13.0+rocm10.0.0" & /python/torch/hip="7.15.26333""#;
const PYPI_VISION: &str = r#"/python/packages/torchvision="0.28.0""#;
const CUDA_TORCH: &str = "/python/torch/hip=null";

fn fix(changes: &[&str], id: &str) -> String {
    check(&changes.join(" & "), id).fix.unwrap()
}

#[test]
fn a_reinstall_keeps_the_release_and_names_the_gpu() {
    let fix = fix(&[AMD_10_0, PYPI_VISION, r#"/gpus/*/gfx="gfx1250""#], "torch-companions");
    let wanted = "'torch[device-gfx1250]==2.13.0+rocm10.0.0' 'torchvision[device-gfx1250]==0.28.0+rocm10.0.0' \
                  --index-url https://stable.repo.amd.com/rocm/whl-next/";
    assert!(fix.ends_with(wanted), "{fix}");
}

#[test]
fn a_reinstall_leaves_an_index_that_has_no_code_for_the_gpu() {
    assert!(
        fix(&[PYPI_VISION], "torch-companions")
            .ends_with("0.24.1+rocm6.4 --index-url https://download.pytorch.org/whl/rocm6.4")
    );
    for gfx in ["gfx950", "gfx1031", "gfx1250"] {
        let fix = fix(&[PYPI_VISION, &format!(r#"/gpus/*/gfx="{gfx}""#)], "torch-companions");
        assert!(fix.contains(&format!("'torch[device-{gfx}]==2.15.0+rocm10.2.0'")), "{fix}");
    }
}

#[test]
fn a_new_install_has_code_for_every_gpu() {
    assert!(
        fix(&[CUDA_TORCH, r#"/gpus/1/gfx="gfx1100""#], "torch-build").contains("torch[device-gfx1100,device-gfx942]")
    );
    assert!(fix(&[CUDA_TORCH, "/gpus/*/gfx=null"], "torch-build").contains("torch[device-all]"));
}

#[test]
fn no_install_is_advised_for_a_gpu_that_no_wheel_drives() {
    for (build, id) in [(CUDA_TORCH, "torch-build"), (AMD_10_0, "torch-arch"), (PYPI_VISION, "torch-companions")] {
        let fix = fix(&[build, r#"/gpus/*/gfx="gfx803""#], id);
        assert!(!fix.contains("pip install") && fix.contains("gfx803"), "{fix}");
    }
}

#[test]
fn a_release_is_named_by_rocms_number_and_not_by_hips() {
    let upstream = r#"/python/torch/version="2.15.0+rocm10.0" & /python/torch/hip="7.15.26333""#;
    assert!(fix(&[upstream], "torch-rocm-version").contains("install ROCm 10.0 "));
    assert!(fix(&[AMD_10_0], "torch-rocm-version").contains("'rocm[devel]==10.0.0'"));
}

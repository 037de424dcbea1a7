//! Is flash-attn installed, and built for ROCm? Its ready-made wheels are for CUDA.

use crate::checks::prelude::*;

pub const ID: &str = "flash-attn";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let python = machine.python.as_ref()?;
    let Some(version) = machine.package("flash-attn") else {
        return machine.torch().map(|_| info("flash-attn is not installed"));
    };
    let message = |build: &str| format!("flash-attn {version} {build}");
    Some(match python.flash_attn_build.as_deref() {
        Some("rocm") => ok(message("is a ROCm build")),
        Some("cuda") if machine.rocm_torch().is_some() => {
            warning(message("is a CUDA build, and PyTorch is a ROCm build"))
                .because("flash_attn_2_cuda is linked to libcudart")
                .mend(
                    "`import flash_attn` fails, and with it models that use it wherever it is installed.",
                    [
                        export("FLASH_ATTENTION_FORCE_BUILD", "TRUE"),
                        pip(
                            machine,
                            "install --force-reinstall --no-deps --no-cache-dir --no-build-isolation flash-attn",
                        ),
                    ],
                )
        }
        Some(_) => info(message("is a CUDA build")),
        None => info(message("has no compiled extension for ROCm"))
            .mend("It works only through its Triton back end.", [export("FLASH_ATTENTION_TRITON_AMD_ENABLE", "TRUE")]),
    })
}

//! The module that a CMake project includes under `USE_HIP`.

use super::cmake_twins::Translator;

pub const NAME: &str = "UseHIP.cmake";

const TEMPLATE: &str = include_str!("UseHIP.cmake.template");
const FOR_FIND_CUDA: &str = include_str!("UseHIP.FindCUDA.template");

/// `to_root` leads from the module to the folder that was fixed.
pub fn text(architectures: &str, needs: &Translator, to_root: &str) -> String {
    let finds: String = needs.packages.iter().map(|package| format!("find_package({package} REQUIRED)\n")).collect();
    let text = TEMPLATE.replace("@ARCHITECTURES@", architectures).replace("@PACKAGES@\n", &finds);
    let text = text.replace("@STANDARD@", &needs.standard.year().to_string()).replace("@TO_ROOT@", to_root);
    if needs.uses_find_cuda { text + FOR_FIND_CUDA } else { text }
}

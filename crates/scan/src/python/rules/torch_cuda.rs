use rocready_core::Verdict;
use rocready_knowledge::python::{self, Status};
use rocready_syntax::python::Text;

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-cuda");
pub const WORDS: &[&str] = &["cuda", "cudnn"];

const ADVICE: &str = "Keep it. Do not change it to \"hip\" or \"rocm\".";

/// Libraries that hand the name of a device to PyTorch, besides those with "torch" in their names.
const ON_TORCH: [&str; 12] = [
    "accelerate",
    "deepspeed",
    "diffusers",
    "lightning",
    "open_clip",
    "peft",
    "sentence_transformers",
    "timm",
    "transformers",
    "trl",
    "ultralytics",
    "whisper",
];

/// Libraries with devices of their own, where "cuda" means NVIDIA.
const OFF_TORCH: [&str; 14] = [
    "ctranslate2",
    "faster_whisper",
    "flax",
    "jax",
    "jaxlib",
    "lightgbm",
    "mxnet",
    "onnxruntime",
    "paddle",
    "taichi",
    "tensorflow",
    "tvm",
    "warp",
    "xgboost",
];

pub fn names_the_device(text: &str) -> bool {
    matches!(text, "cuda" | "nccl") || text.strip_prefix("cuda:").is_some_and(|index| !index.contains(' '))
}

pub fn check(view: &View) {
    let works = |site, message: &'static str| view.report(site, RULE.hit(Verdict::Works, site.span, message, ADVICE));
    for used in view.module.uses.iter().filter(|used| used.name.starts_with("torch.")) {
        if used.name.ends_with("cpp_extension.CUDAExtension") {
            works(&used.site, "CUDAExtension translates its sources to HIP at build time.");
        } else if !matches!(python::status(&used.name), Some(Status::Works | Status::Module)) {
            continue;
        } else if used.name.starts_with("torch.cuda") {
            works(&used.site, "PyTorch for ROCm provides torch.cuda.");
        } else {
            works(&used.site, "PyTorch for ROCm provides torch.backends.cudnn, on MIOpen.");
        }
    }

    let has_other_devices = mentions::libraries(view).any(|library| OFF_TORCH.contains(&library));
    let uses_torch = mentions::libraries(view).any(|library| library.contains("torch") || ON_TORCH.contains(&library));
    if has_other_devices && !uses_torch {
        return;
    }
    for call in view.module.calls.iter().filter(|call| call.name() == Some(".cuda")) {
        works(&call.site, "`.cuda()` moves to the AMD GPU.");
    }
    let is_for_torch = |text: &&Text| uses_torch || matches!(text.keyword.as_deref(), Some("device" | "device_map"));
    for text in view.module.texts.iter().filter(is_for_torch) {
        match text.value.trim() {
            "nccl" => works(&text.site, "The nccl back end runs on RCCL."),
            device if names_the_device(device) => works(&text.site, "The device \"cuda\" is the AMD GPU."),
            _ => {}
        }
    }
}

use rocready_core::Version;
use rocready_knowledge::gpus::Gpu;
use rocready_knowledge::releases;
use rocready_syntax::guard::{AmdGpu, Platform};

/// One GPU under one ROCm release.
#[derive(Clone, Debug)]
pub struct Target {
    pub gpu: &'static Gpu,
    pub rocm: Version,
    pub platform: Platform,
}

impl Target {
    pub fn new(gpu: &'static Gpu, rocm: Version) -> Self {
        let device = AmdGpu { gfx: gpu.gfx.clone(), wave: gpu.wave, capability: gpu.capability };
        Self { gpu, rocm, platform: Platform::Rocm { gpu: device, version: rocm, hip: releases::hip_in(rocm) } }
    }

    pub fn gfx(&self) -> &'static str {
        &self.gpu.gfx
    }
}

use rocready_core::Version;

use super::Value;

/// The machine on which a guard is decided. Both kinds run Linux and have a GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Some NVIDIA GPU under some CUDA release.
    Cuda,
    Rocm {
        gpu: AmdGpu,
        version: Version,
        /// From ROCm 10 on, HIP has a number of its own.
        hip: Version,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AmdGpu {
    pub gfx: String,
    pub wave: u32,
    pub capability: (u32, u32),
}

/// Something that a program can ask about its platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    IsRocm,
    /// A string such as `7.2.0`; none on CUDA.
    RocmVersion,
    /// A string such as `7.15.0`, which is the HIP of ROCm 10.0; none on CUDA.
    HipVersion,
    /// A string; none on ROCm.
    CudaVersion,
    /// Where CUDA's compiler is installed; none on ROCm.
    CudaToolkit,
    /// The pair (major, minor).
    Capability,
    /// A string such as `gfx942`.
    Architecture,
    WaveSize,
}

impl Platform {
    pub fn property(&self, property: Property) -> Value {
        let Self::Rocm { gpu, version, hip } = self else {
            return match property {
                Property::IsRocm => Value::Bool(false),
                Property::RocmVersion | Property::HipVersion => Value::None,
                Property::CudaVersion | Property::CudaToolkit => Value::Present,
                Property::Capability => Value::list([Value::Unknown, Value::Unknown]),
                Property::Architecture => Value::text("sm_"),
                Property::WaveSize => Value::Int(32),
            };
        };
        let text = |version: &Version| Value::text(format!("{}.{}.{}", version.major, version.minor, version.patch));
        match property {
            Property::IsRocm => Value::Bool(true),
            Property::RocmVersion => text(version),
            Property::HipVersion => text(hip),
            Property::CudaVersion | Property::CudaToolkit => Value::None,
            Property::Capability => Value::list([gpu.capability.0, gpu.capability.1].map(|n| Value::Int(n.into()))),
            Property::Architecture => Value::text(gpu.gfx.as_str()),
            Property::WaveSize => Value::Int(gpu.wave.into()),
        }
    }

    /// An MI300X under ROCm 7.2.
    #[cfg(test)]
    pub(crate) fn gfx942() -> Self {
        let version = Version::new(7, 2);
        Self::Rocm { gpu: AmdGpu { gfx: "gfx942".into(), wave: 64, capability: (9, 4) }, version, hip: version }
    }
}

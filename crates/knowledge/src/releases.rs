//! What goes with a ROCm release: its HIP, and the exact wheels and image tags that `fix` writes and `doctor` advises.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rocready_core::Version;
use serde::Deserialize;

use crate::packages::Evidence;

/// HIP's version in each ROCm release where the two differ.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hip {
    pub in_rocm: BTreeMap<String, String>,
    pub checked: String,
    pub sources: Vec<String>,
}

/// A package index that serves PyTorch for ROCm.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    pub name: String,
    /// `{rocm}` stands for the release.
    pub url: String,
    /// Whether each GPU's code is a wheel of its own, which an extra such as `device-gfx942` asks for.
    #[serde(default)]
    pub has_device_extras: bool,
    /// The GPUs that its wheels have code for, by the first ROCm release in which they do.
    pub gpus_since: BTreeMap<String, Vec<String>>,
    pub checked: String,
    pub sources: Vec<String>,
}

/// One release of PyTorch on one of its ROCm wheel indexes.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheels {
    /// As the index and the wheels' local version spell it.
    pub rocm: String,
    /// The name of an [`Index`].
    index: String,
    /// The versions that go together, by distribution.
    pub versions: BTreeMap<String, String>,
    pub evidence: Evidence,
    pub checked: String,
    pub sources: Vec<String>,
}

/// AMD's images for one ROCm release.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tags {
    pub rocm: String,
    /// The tag of each repository.
    pub tags: BTreeMap<String, String>,
    pub evidence: Evidence,
    pub checked: String,
    pub sources: Vec<String>,
}

/// A distribution that takes a package's place with no other step.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Substitute {
    /// The name of a row in the table of packages.
    pub package: String,
    pub distribution: String,
    /// The major version of the HIP runtime that it links.
    pub hip_major: u32,
    pub versions: Vec<String>,
    pub evidence: Evidence,
    pub checked: String,
    pub sources: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    hip: Hip,
    index: Vec<Index>,
    wheels: Vec<Wheels>,
    images: Vec<Tags>,
    substitute: Vec<Substitute>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| crate::embedded("releases", include_str!("../data/releases.toml")));

pub const TORCH_INDEXES: &str = "https://download.pytorch.org/whl/";

/// The distributions that hold GPU code, and so take the `device-*` extras.
const WITH_DEVICE_EXTRAS: [&str; 2] = ["torch", "torchvision"];

impl Wheels {
    /// The URL of the index that serves them.
    pub fn index(&self) -> String {
        self.served_by().url.replace("{rocm}", &self.rocm)
    }

    pub fn is_for(&self, rocm: Version) -> bool {
        series(&self.rocm) == Some((rocm.major, rocm.minor))
    }

    pub fn has_device_extras(&self) -> bool {
        self.served_by().has_device_extras
    }

    /// Whether they are known to have code for this GPU.
    pub fn drive(&self, gfx: &str) -> bool {
        let mut releases = self.served_by().gpus_since.iter();
        releases.any(|(since, gpus)| series(since) <= series(&self.rocm) && gpus.iter().any(|gpu| gpu == gfx))
    }

    /// The extras without which a distribution has no code for these GPUs. With no GPU, they ask for all.
    pub fn device_extras(&self, distribution: &str, gpus: &[&str]) -> Vec<String> {
        if !self.has_device_extras() || !WITH_DEVICE_EXTRAS.contains(&distribution) {
            return Vec::new();
        }
        let gpus = if gpus.is_empty() { &["all"] } else { gpus };
        gpus.iter().map(|gfx| format!("device-{gfx}")).collect()
    }

    /// A distribution's version with its local part, such as `2.15.0+rocm10.2.0`.
    pub fn version_of(&self, distribution: &str) -> Option<String> {
        Some(format!("{}+rocm{}", self.versions.get(distribution)?, self.rocm))
    }

    fn served_by(&self) -> &'static Index {
        TABLE.index.iter().find(|index| index.name == self.index).expect("a test checks that each index is listed")
    }
}

fn series(release: &str) -> Option<(u32, u32)> {
    Version::parse(release).map(|version| (version.major, version.minor))
}

/// Each ROCm release whose HIP has another number, and that number.
fn renumbered() -> impl Iterator<Item = (Version, Version)> {
    TABLE.hip.in_rocm.iter().filter_map(|(rocm, hip)| Version::parse(rocm).zip(Version::parse(hip)))
}

/// The version of HIP in a ROCm release. One that is not listed is taken to number the two alike.
pub fn hip_in(rocm: Version) -> Version {
    renumbered().find(|(listed, _)| *listed == Version::new(rocm.major, rocm.minor)).map_or(rocm, |(_, hip)| hip)
}

/// The ROCm release that has this HIP, without a patch number: HIP's third number counts builds.
pub fn rocm_with(hip: Version) -> Version {
    let hip = Version::new(hip.major, hip.minor);
    renumbered().find(|(_, listed)| *listed == hip).map_or(hip, |(rocm, _)| rocm)
}

/// The wheels for this ROCm release and for older ones, newest first.
pub fn wheels_up_to(rocm: Version) -> impl Iterator<Item = &'static Wheels> {
    TABLE.wheels.iter().filter(move |wheels| series(&wheels.rocm) <= Some((rocm.major, rocm.minor)))
}

pub fn image_tag(repository: &str, rocm: Version) -> Option<&'static str> {
    let row = TABLE.images.iter().find(|row| series(&row.rocm) == Some((rocm.major, rocm.minor)))?;
    row.tags.get(repository).map(String::as_str)
}

pub fn substitute(package: &str, rocm: Version) -> Option<&'static Substitute> {
    TABLE.substitute.iter().find(|row| row.package == package && row.hip_major == hip_in(rocm).major)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{NEWEST_ROCM, gpus, packages};

    #[test]
    fn wheels_are_listed_newest_first() {
        let order =
            |wheels: &Wheels| (series(&wheels.rocm).unwrap(), Version::parse(&wheels.versions["torch"]).unwrap());
        assert!(TABLE.wheels.is_sorted_by(|a, b| order(a) > order(b)));
        assert!(wheels_up_to(Version::new(6, 2)).next().unwrap().index().ends_with("/rocm6.2.4"));
    }

    #[test]
    fn the_newest_release_has_wheels_and_images() {
        assert!(wheels_up_to(NEWEST_ROCM).next().unwrap().is_for(NEWEST_ROCM));
        assert!(image_tag("rocm/pytorch", NEWEST_ROCM).is_some());
    }

    #[test]
    fn hip_has_a_number_of_its_own_from_rocm_10() {
        for (rocm, hip) in [("6.4", "6.4"), ("7.14", "7.14"), ("10.0", "7.15"), ("10.2", "7.17")] {
            let [rocm, hip] = [rocm, hip].map(|text| Version::parse(text).unwrap());
            assert_eq!((hip_in(rocm), rocm_with(hip)), (hip, rocm));
        }
        assert_eq!(hip_in(Version::parse("10.0.1").unwrap()), Version::new(7, 15));
        assert_eq!(rocm_with(Version::parse("7.15.26333").unwrap()), Version::new(10, 0));
        assert_ne!(hip_in(NEWEST_ROCM), NEWEST_ROCM);
    }

    #[test]
    fn the_newest_wheels_drive_every_gpu_and_older_ones_do_not() {
        let newest = |rocm| wheels_up_to(rocm).next().unwrap();
        assert!(gpus::all().iter().all(|gpu| newest(NEWEST_ROCM).drive(&gpu.gfx)));
        assert!(newest(Version::new(7, 2)).drive("gfx950") && !newest(Version::new(6, 4)).drive("gfx950"));
        assert!(wheels_up_to(Version::new(7, 2)).all(|wheels| !wheels.drive("gfx1250")));
    }

    #[test]
    fn rows_agree_with_their_release_and_the_other_tables() {
        assert!(TABLE.wheels.iter().all(|row| !row.sources.is_empty() || row.evidence == Evidence::SecondHand));
        assert!(TABLE.wheels.iter().all(|row| row.index().starts_with("https://") && row.drive("gfx942")));
        assert!(TABLE.images.iter().all(|row| row.tags.values().all(|tag| tag.contains(&row.rocm))));
        assert!(TABLE.substitute.iter().all(|row| packages::all().iter().any(|package| package.name == row.package)));
    }
}

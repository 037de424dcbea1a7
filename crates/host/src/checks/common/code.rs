//! The GPU code of binaries, as the runtime would pick from it.

use std::collections::{BTreeMap, BTreeSet};

use crate::checks::prelude::*;
use crate::snapshot::{Code, CodeFile};

/// Files that should, between them, have code for the GPU.
pub struct Unit<'a> {
    pub binary: &'a Binary,
    pub name: String,
    files: Vec<&'a CodeFile>,
}

/// Each host file by itself, and as one those of a folder's files from which a library picks by GPU.
pub fn units<'a>(machine: &'a Machine) -> Vec<Unit<'a>> {
    let mut units = Vec::new();
    for binary in &machine.binaries {
        let has_amd_code = binary.files.iter().any(|file| !file.targets.is_empty() || file.unread.is_some());
        // A package may bring CUDA builds beside its ROCm ones.
        let files =
            binary.files.iter().filter(|file| !file.targets.is_empty() || (file.has_cuda_code && !has_amd_code));
        let is_for_one_gpu = |file: &&CodeFile| {
            binary.is_folder
                && (file.is_loose || file.path.strip_prefix(&binary.path).is_some_and(|inner| inner.contains("gfx")))
        };
        let (picked, own): (Vec<_>, Vec<_>) = files.partition(is_for_one_gpu);
        units.extend(own.into_iter().map(|file| Unit { binary, name: file.path.clone(), files: vec![file] }));
        if !picked.is_empty() {
            units.push(Unit {
                binary,
                name: format!("{} ({})", binary.path, count(picked.len(), "per-GPU file")),
                files: picked,
            });
        }
    }
    units
}

impl Unit<'_> {
    pub fn targets(&self) -> impl Iterator<Item = &String> {
        self.files.iter().flat_map(|file| &file.targets).map(|code| &code.target).collect::<BTreeSet<_>>().into_iter()
    }

    pub fn is_cuda(&self) -> bool {
        self.targets().next().is_none()
    }

    pub fn described(&self) -> String {
        format!(
            "{} is built for {}",
            self.name,
            if self.is_cuda() { "NVIDIA GPUs".to_owned() } else { joined(self.targets()) }
        )
    }

    /// Says so if some of the sources that were linked into it are built for a GPU, and others are not.
    pub fn partly_built(&self, gpus: &[Target]) -> Option<String> {
        let [file] = self.files[..] else { return None };
        gpus.iter().find_map(|gpu| {
            let fitting = file.targets.iter().filter(|code| Target::parse(&code.target).runs_on(gpu));
            let built = fitting.map(|code| code.bundles).fold(0, u64::saturating_add);
            let note =
                || format!("{} has {} code from {built} of its {} GPU sources", file.path, gpu.processor, file.bundles);
            (built > 0 && built < file.bundles).then(note)
        })
    }
}

/// The code that these GPUs can load; all of it if there is none, or if a target is not known.
pub fn loaded_on<'a>(machine: &'a Machine, gpus: &[&Gpu]) -> Vec<(&'a CodeFile, &'a Code)> {
    let targets: BTreeSet<_> = gpus.iter().map(|gpu| machine.target_of(gpu)).collect();
    let is_loaded = |code: &Code| {
        targets.is_empty()
            || targets.iter().any(|gpu| gpu.as_ref().is_none_or(|gpu| Target::parse(&code.target).runs_on(gpu)))
    };
    let files = machine.binaries.iter().flat_map(|binary| &binary.files);
    files
        .flat_map(|file| file.targets.iter().map(move |code| (file, code)))
        .filter(|(_, code)| is_loaded(code))
        .collect()
}

/// How many kernels need hostcall, and a line for each that is named. A kernel counts once for all its targets.
pub fn hostcall_kernels(loaded: &[(&CodeFile, &Code)]) -> Option<(u64, Vec<String>)> {
    let mut by_file: BTreeMap<&str, (u64, BTreeSet<&String>)> = BTreeMap::new();
    for (file, code) in loaded.iter().filter(|(_, code)| code.hostcall_kernels > 0) {
        let (most, names) = by_file.entry(&file.path).or_default();
        *most = code.hostcall_kernels.max(*most);
        names.extend(&code.hostcall_names);
    }
    let (mut total, mut lines) = (0u64, Vec::new());
    for (path, (most, names)) in by_file {
        total = total.saturating_add(most.max(names.len() as u64));
        lines.extend(names.iter().map(|name| format!("{path}: {name}")));
        lines.extend((most > names.len() as u64).then(|| format!("{path}: {} more", most - names.len() as u64)));
    }
    (total > 0).then_some((total, lines))
}

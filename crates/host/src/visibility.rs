//! Which GPUs the `*_VISIBLE_DEVICES` variables leave, as ROCr and then HIP decide it.

use crate::snapshot::Gpu;

pub const ROCR: &str = "ROCR_VISIBLE_DEVICES";
pub const HIP: &str = "HIP_VISIBLE_DEVICES";
pub const CUDA: &str = "CUDA_VISIBLE_DEVICES";

/// What one variable makes of a list of GPUs.
#[derive(Clone, Debug, Default)]
pub struct Selection<'a> {
    pub gpus: Vec<&'a Gpu>,
    /// The entry at which the runtime stops reading.
    pub bad_entry: Option<String>,
}

/// ROCr forgives blanks and letter case, and stops at an entry that it has seen. An empty list hides every GPU.
pub fn by_rocr<'a>(list: &str, gpus: &[&'a Gpu]) -> Selection<'a> {
    select(list, gpus, true, |entry| {
        let entry = entry.trim().to_uppercase();
        let has_uuid =
            |&index: &usize| gpus[index].uuid.as_ref().is_some_and(|uuid| uuid.to_uppercase().starts_with(&entry));
        match (0..gpus.len()).filter(has_uuid).collect::<Vec<_>>()[..] {
            [only] if entry.len() > "GPU-".len() => Some(only),
            _ => entry.parse().ok(),
        }
    })
}

/// HIP wants each number as it would print it, and passes over one that it has seen. It ignores an empty list.
pub fn by_hip<'a>(list: &str, gpus: &[&'a Gpu]) -> Selection<'a> {
    if list.is_empty() {
        return Selection { gpus: gpus.to_vec(), bad_entry: None };
    }
    select(list.trim_matches('"'), gpus, false, |entry| {
        let has_uuid =
            |gpu: &&Gpu| entry.starts_with("GPU-") && gpu.uuid.as_ref().is_some_and(|uuid| uuid.starts_with(entry));
        gpus.iter().position(has_uuid).or_else(|| entry.parse().ok().filter(|index: &usize| index.to_string() == entry))
    })
}

fn select<'a>(
    list: &str,
    gpus: &[&'a Gpu],
    repeats_end_it: bool,
    index_of: impl Fn(&str) -> Option<usize>,
) -> Selection<'a> {
    let (mut chosen, mut bad_entry) = (Vec::new(), None);
    for entry in list.split_terminator(',') {
        match index_of(entry).filter(|&index| index < gpus.len()) {
            Some(index) if !chosen.contains(&index) => chosen.push(index),
            Some(_) if !repeats_end_it => {}
            _ => {
                bad_entry = Some(entry.to_owned());
                break;
            }
        }
    }
    Selection { gpus: chosen.into_iter().map(|index| gpus[index]).collect(), bad_entry }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runtime_reads_a_list_in_its_own_way() {
        let gpus = [0, 1, 2].map(|node| Gpu { node, uuid: Some(format!("GPU-ab{node}f")), ..Gpu::default() });
        let gpus: Vec<_> = gpus.iter().collect();
        let nodes = |selection: Selection| selection.gpus.iter().map(|gpu| gpu.node.to_string()).collect::<String>();
        for (list, rocr, hip) in [
            ("2,0", "20", "20"),
            ("", "", "012"),
            ("0, 1", "01", "0"),
            ("0,0,1", "0", "01"),
            ("1,3,0", "1", "1"),
            ("0,", "0", "0"),
            ("-1", "", ""),
            ("all", "", ""),
            ("GPU-ab2f,0", "20", "20"),
            ("gpu-AB1", "1", ""),
            ("GPU-ab", "", "0"),
        ] {
            assert_eq!([nodes(by_rocr(list, &gpus)), nodes(by_hip(list, &gpus))], [rocr, hip], "{list:?}");
        }
    }
}

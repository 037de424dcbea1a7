use std::io::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_host::fix::{Language, block};
use rocready_host::snapshot::MAX_SNAPSHOT_BYTES;
use rocready_host::{Snapshot, judge};
use serde_json::{Value, json};

use crate::{HEALTHY, changed};

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn version_1_opens_however_it_was_saved() {
    let utf16 = format!("\u{feff}{HEALTHY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let newer = HEALTHY.replacen('{', "{\"added later\": [1],", 1).into_bytes();
    let mut written = Vec::new();
    changed("").write(&mut written).unwrap();
    for bytes in [HEALTHY.replace('\n', "\r\n").into_bytes(), utf16, gzipped(HEALTHY.as_bytes()), newer, written] {
        assert_eq!(Snapshot::parse(bytes).unwrap(), changed(""));
    }
    let facts = changed("HSA_XNACK=1").facts();
    let wanted = ["gfx", "pcie_atomics", "virtual_machine", "rocm", "torch_build", "env.HSA_XNACK"];
    assert_eq!(wanted.map(|name| facts[name].as_str()), ["gfx942", "yes", "no", "6.4.1", "rocm", "1"]);
}

#[test]
fn says_why_a_file_is_no_snapshot() {
    let whole = gzipped(HEALTHY.as_bytes());
    let bomb = gzipped(&vec![b' '; 1 << 20]).repeat((MAX_SNAPSHOT_BYTES >> 20) as usize + 1);
    for (bytes, cause) in [
        (HEALTHY.as_bytes()[..900].to_vec(), "cut short"),
        (whole[..whole.len() / 2].to_vec(), "cut short"),
        (bomb, "larger than the limit of 64 MiB"),
        (Vec::new(), "not a snapshot"),
        (b"{}".to_vec(), "not a snapshot"),
        (br#"{"schema": "rocready.doctor/1"}"#.to_vec(), "a report, not a snapshot"),
        (br#"{"schema": "rocready.snapshot/2"}"#.to_vec(), "upgrade rocready"),
        (br#"{"schema": "rocready.snapshot/1", "gpus": 8}"#.to_vec(), "damaged: invalid type"),
    ] {
        let error = Snapshot::parse(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        _ => Vec::new(),
    };
    children.iter().flat_map(|(name, child)| pointers(child, &format!("{at}/{name}"))).chain([at.to_owned()]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, ..ProptestConfig::default() })]

    #[test]
    fn no_text_gets_its_own_line_in_a_fix(places in prop::collection::vec(any::<prop::sample::Index>(), 1..60)) {
        let mut saved: Value = serde_json::from_str(HEALTHY).unwrap();
        let all = pointers(&saved, "");
        for place in places.iter().map(|place| place.get(&all)).filter(|place| *place != "/schema") {
            let Some(value) = saved.pointer_mut(place) else { continue };
            *value = match &*value {
                Value::Bool(truth) => json!(!truth),
                Value::String(_) => json!("é'\nplanted"),
                Value::Number(_) => json!(if place.starts_with("/binaries") { u64::MAX } else { 0 }),
                Value::Array(_) => json!([]),
                other => other.clone(),
            };
        }
        let snapshot = Snapshot::parse(saved.to_string().into_bytes()).unwrap();
        let checks = judge(&snapshot);
        let blocks = [Language::Shell, Language::Python].map(|language| block(&snapshot, &checks, language, true));
        for text in checks.iter().flat_map(|check| &check.fix).chain(&blocks) {
            prop_assert!(!text.contains("\nplanted"), "{text}");
        }
    }
}

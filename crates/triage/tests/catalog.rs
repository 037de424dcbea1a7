//! The embedded tables hold together, and real reports get their causes.

use std::collections::BTreeSet;

use rocready_triage::catalog::{self, Level};
use rocready_triage::{diagnose, log};

#[test]
fn every_signature_is_sourced_dated_and_matches_its_example() {
    for (index, signature) in catalog::signatures().iter().enumerate() {
        let example = &signature.example;
        let scan = log::scan("log", example.as_bytes(), None).unwrap();
        assert!(scan.matches.contains_key(&index), "{example}");
        assert!(!signature.sources.is_empty(), "{example}");
        assert!(signature.sources.iter().all(|source| source.starts_with("https://")), "{example}");
        assert_eq!(signature.checked.split('-').map(str::len).collect::<Vec<_>>(), [4, 2, 2], "{example}");
        assert!(signature.any.iter().all(|text| text.is_ascii() && text.len() >= 6), "{example}");
        let most = if signature.level == Level::Hint { 10.0 } else { 1.0 };
        assert!(signature.causes.values().all(|&weight| 0.0 < weight && weight < most), "{example}");
    }
}

#[test]
fn causes_and_signatures_name_each_other() {
    let ids: BTreeSet<&String> = catalog::causes().iter().map(|cause| &cause.id).collect();
    assert_eq!(ids.len(), catalog::causes().len());
    assert!(ids.len() >= 60);
    let named = |keep: fn(Level) -> bool| -> BTreeSet<&String> {
        let signatures = catalog::signatures().iter().filter(|signature| keep(signature.level));
        signatures.flat_map(|signature| signature.causes.keys()).collect()
    };
    assert_eq!(named(|level| level != Level::Hint), ids);
    assert!(named(|level| level == Level::Hint).is_subset(&ids));
    assert!(!named(|level| level == Level::Error).contains(&"benign-warning".to_owned()));
}

/// Error lines from public reports. Their causes are model-labelled from the threads.
#[test]
fn public_reports_get_their_cause_among_the_first_three() {
    let mut first = 0;
    for line in include_str!("data/reports.jsonl").lines() {
        let report: serde_json::Value = serde_json::from_str(line).unwrap();
        let scan = log::scan("log", report["log"].as_str().unwrap().as_bytes(), None).unwrap();
        let ids: Vec<_> = diagnose(vec![scan], None).causes.iter().map(|suspect| suspect.cause.id.as_str()).collect();
        let place = ids.iter().position(|&id| report["cause"] == id);
        assert!(place.is_some_and(|place| place < 3), "{}: {ids:?}", report["url"]);
        first += usize::from(place == Some(0));
    }
    assert!(first >= 29, "{first}");
}

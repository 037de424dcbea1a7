//! Each `.case` file is a small project. `--- path` starts a file, and `<<bucket kind tags: tests>>` marks the last line
//! of a site, whose tests go by their last names. A site that no line marks is a false alarm. The marks are
//! model-labelled.

use std::collections::BTreeSet;
use std::path::Path;

use rocready_core::Version;
use rocready_knowledge::gpus;
use rocready_scan::{MemoryTree, Target};
use rocready_skips::{Bucket, Ledger, Options, Site, Sources};

/// The cases are marked for one release, so that a newer one expires none of their skips.
fn options() -> Options {
    Options { targets: vec![Target::new(gpus::named("gfx942").unwrap(), Version::new(7, 2))], ..Options::default() }
}

/// The files without their marks, and the marks as `path:line mark`.
fn parse(case: &str) -> (Vec<(String, String)>, BTreeSet<String>) {
    let (mut files, mut marks) = (Vec::new(), BTreeSet::new());
    for part in case.split("\n--- ").skip(1) {
        let (path, body) = part.split_once('\n').unwrap_or((part, ""));
        let mut text = String::new();
        for (number, line) in (1..).zip(body.lines()) {
            let mut pieces = line.split(" <<");
            text += &format!("{}\n", pieces.next().unwrap());
            marks.extend(pieces.map(|mark| format!("{path}:{number} {}", mark.trim_end_matches('>'))));
        }
        files.push((path.to_owned(), text));
    }
    (files, marks)
}

fn mark(site: &Site) -> String {
    let words = std::iter::once(format!("{:?}", site.kind)).chain(site.tags.iter().map(|tag| format!("{tag:?}")));
    let gate = (site.bucket == Bucket::CudaOnly).then(|| "gate".to_owned());
    let tests: Vec<&str> = site.tests.iter().map(|test| test.rsplit([':', '/']).next().unwrap()).collect();
    let what = gate.into_iter().chain(words).collect::<Vec<_>>().join(" ");
    format!("{}:{} {what}: {}", site.path, site.end_line, tests.join(" ")).trim_end().to_owned()
}

fn ledger(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Ledger {
    let options = options();
    let mut sources = Sources::new(&options, "project");
    sources.load(&files.into_iter().collect::<MemoryTree>());
    let ledger = sources.ledger(None);
    assert_eq!(sources.snapshot(None).counts(), ledger.counts, "a snapshot and a ledger must agree");
    ledger
}

fn cases() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let read = |entry: std::fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap())
    };
    let mut cases: Vec<_> = folder.read_dir().unwrap().map(|entry| read(entry.unwrap())).collect();
    cases.sort();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn every_marked_site_is_found_and_no_other() {
    let mut faults = Vec::new();
    for (name, case) in cases() {
        let (files, wanted) = parse(&case);
        let ledger = ledger(files.into_iter().map(|(path, text)| (path, text.into_bytes())));
        let workarounds = ledger.workarounds.iter().map(|it| format!("{}:{} workaround", it.path, it.line));
        let found: BTreeSet<String> = ledger.sites.iter().map(mark).chain(workarounds).collect();
        faults.extend(wanted.difference(&found).map(|mark| format!("{name}: missed {mark}")));
        faults.extend(found.difference(&wanted).map(|mark| format!("{name}:  found {mark}")));
        faults.extend(ledger.problems.iter().map(|problem| format!("{name}: {problem:?}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_file_saved_another_way_gives_the_same_sites() {
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.as_bytes().to_vec(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (name, case) in cases() {
        let (files, _) = parse(&case);
        let sites =
            ways.map(|save| format!("{:?}", ledger(files.iter().map(|(path, text)| (path.clone(), save(text)))).sites));
        assert!(sites.iter().all(|found| *found == sites[0]), "{name}");
    }
}

#[test]
fn going_from_one_project_to_another_gives_what_a_fresh_start_does() {
    let options = options();
    let mut sources = Sources::new(&options, "project");
    for (name, case) in cases() {
        let (files, _) = parse(&case);
        // First with each file cut in half, so that files change and do not only come and go.
        let halved = files
            .iter()
            .map(|(path, text)| (path.clone(), text[..text.floor_char_boundary(text.len() / 2)].to_owned()));
        for tree in [halved.collect::<MemoryTree>(), files.iter().cloned().collect()] {
            let mut fresh = Sources::new(&options, "project");
            [&mut sources, &mut fresh].into_iter().for_each(|sources| sources.load(&tree));
            let debt = |sources: &mut Sources| sources.snapshot(None).debt().cloned().collect::<Vec<_>>();
            assert_eq!(debt(&mut sources), debt(&mut fresh), "{name}");
        }
    }
}

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rocready_codeobj::Contents;

use super::fixtures::*;
use crate::project::Project;

const METADATA: (&str, &[u8]) = ("a-1.0.dist-info/METADATA", b"Name: acme\n");

fn refusal(bytes: &[u8]) -> String {
    let folder = Project::with(&[]);
    folder.write("in/a.whl", bytes);
    let run = folder.run("scan in/a.whl");
    assert_eq!((run.code, std::fs::read_dir(folder.path("")).unwrap().count()), (2, 1), "{}", run.err);
    run.err
}

#[test]
fn a_bad_archive_is_refused_with_its_cause() {
    let whole = archive(&[("acme/k.so", &NVIDIA), METADATA]);
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    // The unpacked size stands 24 bytes into an entry of the central directory.
    let mut bomb = whole.clone();
    let entry = whole.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 27] = 0xF0;
    for (bytes, cause) in [
        (Vec::new(), "damaged or cut short"),
        (whole[..whole.len() / 2].to_vec(), "damaged or cut short"),
        (flipped, "acme/k.so"),
        (bomb, "past its limit"),
        (archive(&[("../escaped.py", b""), METADATA]), "leads out of the archive"),
        (archive(&[("/escaped.py", b""), METADATA]), "leads out of the archive"),
        (archive(&[("a.py", b""), ("./a.py", b""), METADATA]), "two files"),
        (archive(&[("a.py", b"")]), "no *.dist-info/METADATA"),
        (archive(&[(METADATA.0, b"hello")]), "names no package"),
    ] {
        let message = refusal(&bytes);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_library_that_cannot_be_read_is_a_gap() {
    for (name, bytes) in [("acme/k.so", &MI300[..MI300.len() / 2]), ("acme/k.pyd", b"MZ\x90\0"), ("acme/k.so", b"")] {
        let report = wheel("acme", &[], &[("acme/__init__.py", b"from . import k\n"), (name, bytes)]).report("a.whl");
        assert_eq!((report["status"].as_str(), gaps(&report)), (Some("unknown"), vec![format!("unread {name}")]));
    }
}

fn damage() -> impl Strategy<Value = (Vec<(Index, u8)>, Option<Index>)> {
    (prop::collection::vec(any::<(Index, u8)>(), 1..8), prop::option::weighted(0.2, any::<Index>()))
}

/// Both formats keep their tables at the end, so half of the damage goes there.
fn damaged(mut bytes: Vec<u8>, tail: usize, (changes, cut): (Vec<(Index, u8)>, Option<Index>)) -> Vec<u8> {
    let length = bytes.len();
    for (number, (place, value)) in changes.into_iter().enumerate() {
        bytes[length - 1 - place.index(if number % 2 == 0 { tail.min(length) } else { length })] = value;
    }
    bytes.truncate(cut.map_or(length, |cut| cut.index(length)));
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_archive_gives_a_report_or_one_error(damage in damage()) {
        let folder = Project::with(&[]);
        folder.write("a.whl", damaged(archive(&[("acme/k.so", &NVIDIA), METADATA]), 200, damage));
        let run = folder.run("scan a.whl");
        let is_refused = run.code == 2 && run.err.starts_with("error: cannot scan a.whl") && run.err.lines().count() == 1;
        prop_assert!(is_refused || run.code == 0 && run.out.contains("Not ready"), "{}{}", run.out, run.err);
    }

    #[test]
    fn a_damaged_library_gives_an_error_or_names_from_within_it(damages in prop::collection::vec(damage(), 30)) {
        for (damage, library) in damages.into_iter().zip([&*NVIDIA, &*MI300, &*PLAIN].into_iter().cycle()) {
            let bytes = damaged(library.clone(), 2048, damage);
            let needed = Contents::read(Cursor::new(&bytes)).map(|contents| contents.needed).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            prop_assert!(needed.iter().all(|name| !name.is_ascii() || text.contains(name)));
        }
    }
}

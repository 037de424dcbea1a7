//! Reads what the real compiler of `scripts/install-test-tools` writes, whole and mangled.

use std::io::{Cursor, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_codeobj::{CodeObject, Error, demangled, images, survey};

const SOURCE: &str = r#"
#include <hip/hip_runtime.h>
template <class T> __global__ void stage(T* v) { __shared__ T s[256]; s[int(v[0])] = v[1]; __syncthreads(); v[2] = s[int(v[3])]; }
template __global__ void stage(double*);
extern "C" __global__ void f() {}
__global__ void greet() { printf("hello\n"); }
"#;

static HOST_OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| compile(&["--offload-arch=gfx942"]));
static COMPRESSED: LazyLock<Vec<u8>> =
    LazyLock::new(|| compile(&["--offload-arch=gfx90a:xnack-,gfx1100", "--offload-device-only", "--offload-compress"]));

static RELOCATABLE: LazyLock<Vec<u8>> =
    LazyLock::new(|| compile(&["--offload-arch=gfx942:xnack+", "-fgpu-rdc", "--offload-new-driver"]));

fn compile(flags: &[&str]) -> Vec<u8> {
    let default = || std::env::home_dir().unwrap().join(".cache/rocready/toolchain");
    let hipcc = std::env::var_os("ROCREADY_TOOLCHAIN").map_or_else(default, PathBuf::from).join("bin/hipcc");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.hip"), SOURCE).unwrap();
    let status = Command::new(&hipcc).current_dir(&folder).args(flags).args(["-c", "a.hip", "-o", "a.o"]).status();
    assert!(status.unwrap_or_else(|_| panic!("{hipcc:?} is missing; run `scripts/install-test-tools`")).success());
    std::fs::read(folder.path().join("a.o")).unwrap()
}

fn bare_code_object() -> Vec<u8> {
    images(&HOST_OBJECT).unwrap()[0].bytes.to_vec()
}

fn bundle(id: &str, code: &[u8]) -> Vec<u8> {
    let numbers = [1, 56 + id.len(), code.len(), id.len()].map(|number| (number as u64).to_le_bytes());
    [b"__CLANG_OFFLOAD_BUNDLE__", numbers.as_flattened(), id.as_bytes(), code].concat()
}

#[test]
fn lists_kernels_with_their_resources() {
    let code = bare_code_object();
    let object = CodeObject::parse(&code).unwrap();
    assert_eq!(object.gfx(), Some("gfx942"));
    let named = |name| object.kernels.iter().find(|kernel| demangled(&kernel.name) == name).unwrap();
    let stage = named("stage<double>(double*)");
    assert_eq!((stage.shared_bytes, stage.vector_spills), (2048, 0));
    assert!(stage.vector_registers > 0 && stage.scalar_registers > 0 && stage.code.unwrap().len() > 4);
    assert!(named("greet()").uses_hostcall() && !stage.uses_hostcall());
    assert_eq!(images(&code).unwrap()[0].bytes, code);
}

#[test]
fn expands_compressed_bundles_and_knows_an_empty_kernel_in_both_encodings() {
    assert!(COMPRESSED.starts_with(b"CCOB"));
    let mut seen = Vec::new();
    for image in images(&COMPRESSED).unwrap() {
        let (object, gfx) = (CodeObject::parse(&image.bytes).unwrap(), image.gfx().unwrap());
        let empty = object.kernels.iter().filter(|kernel| kernel.does_nothing(gfx));
        seen.extend(empty.map(|kernel| format!("{gfx} {}", kernel.name)));
    }
    seen.sort();
    assert_eq!(seen, ["gfx1100 f", "gfx90a f"]);
}

#[test]
fn walks_the_bundles_of_a_linked_library_in_every_form() {
    let plain = bundle("hipv4-amdgcn-amd-amdhsa--gfx11-generic", b"code");
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&plain).unwrap();
    let (stream, size) = (encoder.finish().unwrap(), (plain.len() as u32).to_le_bytes());
    let first = [b"CCOB\x01\0\0\0", &size[..], &[0; 8], &stream].concat();
    let second = [b"CCOB\x02\0\0\0", &(24 + stream.len() as u32).to_le_bytes()[..], &size, &[0; 8], &stream].concat();
    let section = [&first[..], &plain, &second, &COMPRESSED, &plain].join(&[0; 100][..]);
    let found = images(&section).unwrap();
    assert_eq!(found.len(), 6);
    assert_eq!(
        found.iter().filter(|image| image.gfx() == Some("gfx11-generic") && *image.bytes == *b"code").count(),
        4
    );
}

#[test]
fn says_why_a_file_cannot_be_read() {
    assert_eq!(images(b"#!/bin/sh"), Err(Error::UnknownFormat));
    assert_eq!(CodeObject::parse(&HOST_OBJECT).unwrap_err(), Error::NotAmdGpu);
    let cut = images(&bundle("hipv4", b"code")[..62]).unwrap_err();
    assert_eq!(cut.to_string(), "its offload bundle is damaged: it is cut short");
}

fn surveyed(file: &[u8]) -> Result<Vec<String>, Error> {
    let mut targets = Vec::new();
    survey(Cursor::new(file), &mut |images| targets.extend(images.iter().flat_map(|image| image.target())))?;
    Ok(targets.iter().map(ToString::to_string).collect())
}

#[test]
fn a_survey_gives_targets_by_id_and_by_header() {
    assert_eq!(surveyed(&HOST_OBJECT).unwrap(), ["gfx942"]);
    assert_eq!(surveyed(&RELOCATABLE).unwrap(), ["gfx942:xnack+"]);
    for image in images(&COMPRESSED).unwrap() {
        assert_eq!(surveyed(&image.bytes).unwrap(), [image.id.split_once("--").unwrap().1]);
    }
}

#[test]
fn small_bombs_share_one_allowance() {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    let plain = bundle("hipv4-amdgcn-amd-amdhsa--gfx942", &vec![0; 2 << 20]);
    encoder.write_all(&plain).unwrap();
    let header = |size: usize| [&b"CCOB\x01\0\0\0"[..], &(size as u32).to_le_bytes(), &[0; 8]].concat();
    let first = [header(plain.len()), encoder.finish().unwrap()].concat();
    let rest = (256 << 20) + 500 * (first.len() + header(0).len()) - plain.len();
    assert!(matches!(surveyed(&[first.clone(), header(rest)].concat()), Err(Error::Damaged { .. })));
    assert!(matches!(surveyed(&[first, header(rest + 1)].concat()), Err(Error::Bomb(_))));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn mangled_bytes_give_an_error_or_code_from_within_the_file(
        form in 0..5usize,
        flips in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), any::<u8>()), 1..12),
        cut in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) {
        let mut bytes = match form {
            0 => HOST_OBJECT.clone(),
            1 => COMPRESSED.clone(),
            2 => bundle("hipv4-amdgcn-amd-amdhsa--gfx942", &bare_code_object()),
            3 => RELOCATABLE.clone(),
            _ => bare_code_object(),
        };
        for (place, in_header, value) in flips {
            let at = place.index(if in_header { 128 } else { bytes.len() });
            bytes[at] = value;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        prop_assert!(surveyed(&bytes).unwrap_or_default().iter().all(|target| target.len() <= bytes.len()));
        for image in images(&bytes).unwrap_or_default() {
            for kernel in CodeObject::parse(&image.bytes).map(|object| object.kernels).unwrap_or_default() {
                prop_assert!(kernel.code.is_none_or(|code| code.len() <= image.bytes.len()));
                prop_assert_eq!(demangled(&kernel.name).is_empty(), kernel.name.is_empty());
            }
        }
    }
}

//! After `fix`, each function on half and bfloat16 gives on the mock what NVIDIA's own host implementation gives.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use regex::Regex;
use serde_json::Value;

use super::{HARNESS, build, reference_output};
use crate::run::{WAVE64, finish, rocready, run};
use crate::toolchain::tool;

/// The name and the parameters' types of each function that NVIDIA's headers offer on the host too.
fn signatures() -> BTreeSet<(String, Vec<String>)> {
    let declaration = Regex::new(r"(?m)^__CUDA_HOSTDEVICE_(?:FP16|BF16)_DECL__ [^(;]*?(\w+)\(([^)*]*)\);").unwrap();
    let parameter = Regex::new(r"^\s*(?:const )?(.*?)[ &]+\w+\s*$").unwrap();
    let headers = ["cuda_fp16.h", "cuda_bf16.h"].map(|name| tool(&format!("cuda/nvidia/cu13/include/{name}")));
    let text: String = headers.iter().map(|header| fs::read_to_string(header).unwrap()).collect();
    let types = |list: &str| list.split(',').map(|part| parameter.replace(part, "$1").into_owned()).collect();
    let on_host = declaration.captures_iter(&text).map(|found| (found[1].to_owned(), types(&found[2])));
    on_host.chain(conversions().map(|(name, from, _)| (name, vec![from.to_owned()]))).collect()
}

/// The conversions to integers that CUDA has only on the device, each with its type and its definition for the host.
fn conversions() -> impl Iterator<Item = (String, &'static str, String)> {
    let kinds = [("half", "__half"), ("bfloat16", "__nv_bfloat16")].into_iter();
    let pairs = kinds.flat_map(|from| ["short", "ushort", "int", "uint", "ll", "ull"].map(|to| (from, to)));
    pairs.flat_map(|((short, from), to)| {
        [("rn", "rintf"), ("rd", "floorf"), ("ru", "ceilf")].map(|(mode, round)| {
            (format!("__{short}2{to}_{mode}"), from, format!("__{short}2{to}_rz({from}({round}(float(x))))"))
        })
    })
}

fn program<'s>(functions: impl Iterator<Item = &'s (String, Vec<String>)>) -> String {
    let (mut text, mut calls) = ("#include \"values.h\"\n".to_owned(), String::new());
    for (index, (name, types)) in functions.enumerate() {
        let arguments: Vec<String> = types.iter().enumerate().map(|(n, of)| format!("ARGUMENT({of}, {n})")).collect();
        let call = format!("{name}({})", arguments.join(", "));
        writeln!(text, "struct F{index} {{ static __device__ uint64_t on(int input) {{ return shown({call}); }} }};")
            .unwrap();
        writeln!(calls, "show<F{index}>(\"{name}({})\");", types[0]).unwrap();
    }
    format!("{text}int main() {{\n{calls}}}\n")
}

#[test]
fn functions_on_half_and_bfloat16_give_nvidias_values() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let all = signatures();
    write("values.h", HARNESS);
    write("main.cu", &program(all.iter()));

    // What `fix` cannot port keeps its finding, and so claims nothing.
    let report = finish(rocready().args(["scan", "--format", "json", "--rocm", "7.2"]).current_dir(&folder)).out;
    let report: Value = serde_json::from_str(&report).unwrap();
    let stays = |it: &&Value| it["verdict"] != "works" && it["fixable"] == false && it["path"] == "main.cu";
    let left: Vec<&Value> = report["findings"].as_array().unwrap().iter().filter(stays).collect();
    let is_left = |name: &str| left.iter().any(|it| it["message"].as_str().unwrap().contains(&format!("`{name}`")));
    let ported: Vec<_> = all.iter().filter(|(name, _)| !is_left(name)).collect();
    assert!(ported.len() >= 240, "only {} of {} are ported", ported.len(), all.len());
    write("main.cu", &program(ported.iter().copied()));

    let definitions: String = conversions().map(|(name, _, body)| format!("#define {name}(x) {body}\n")).collect();
    write("reference.cpp", &program(ported.iter().copied()).replacen('\n', &format!("\n{definitions}"), 1));
    build(folder.path(), "bin/nvcc", "-w -DREFERENCE reference.cpp -o reference");
    fs::remove_file(folder.path().join("reference.cpp")).unwrap();
    assert_eq!(finish(rocready().args(["fix", "--apply", "--rocm", "7.2"]).current_dir(&folder)).code, 0);
    build(folder.path(), "bin/hipcc", "-w -ferror-limit=0 -I. --offload-arch=gfx942 main.cu -o port");

    let reference = reference_output(folder.path());
    let port = run(&format!("--target {WAVE64}"), folder.path().join("port"), "");
    assert_eq!([reference.lines().count(), port.out.lines().count()], [ported.len(); 2], "{}", port.errors);
    let difference = |(cuda, hip): (&str, &str)| {
        // For these, NVIDIA's host code takes either zero, though its manual puts +0 above -0.
        let takes_either_zero = cuda.contains("_nan(__nv_bfloat16");
        let halves = |bits: &str| {
            u32::from_str_radix(bits, 16)
                .map(|bits| [bits >> 16, bits & 0xffff].map(|half| if half == 0x8000 { 0 } else { half }))
        };
        let mut wrong = cuda
            .split(' ')
            .zip(hip.split(' '))
            .filter(|(a, b)| a != b && !(takes_either_zero && halves(a) == halves(b)));
        let (a, b) = wrong.next()?;
        Some(format!("{}: {b} for {a}, and {} more", cuda.split(':').next()?, wrong.count()))
    };
    let differences: Vec<String> = reference.lines().zip(port.out.lines()).filter_map(difference).collect();
    assert!(differences.is_empty(), "{} of {} differ:\n{}", differences.len(), ported.len(), differences.join("\n"));
}

//! Functions that CUDA has on the device alone, and the translations of PTX, against their documented definitions.

use std::fmt::Write;
use std::fs;

use rocready_knowledge::api::{self, Kind, Twin};

use super::definitions::{self, Definition};
use super::{HARNESS, build, reference_output};
use crate::run::{WAVE32, WAVE64, finish, rocready, run};

fn program(all: &[Definition], body: impl Fn(&Definition) -> &str) -> String {
    let (mut text, mut calls) = ("#include \"definitions.h\"\n".to_owned(), String::new());
    for (index, definition) in all.iter().enumerate() {
        let argument = |(n, (of, name)): (usize, (&String, &str))| match of.as_str() {
            "Tame" | "Count" | "Packed" => format!("auto {name} = SAMPLE_{of}({n}); "),
            _ => format!("auto {name} = ARGUMENT({of}, {n}); "),
        };
        let arguments: String = definition.types.iter().zip(["a", "b", "c"]).enumerate().map(argument).collect();
        let function =
            format!("static __device__ uint64_t on(int input) {{ {arguments}auto value = {};", body(definition));
        writeln!(text, "struct F{index} {{ {function} return shown(value); }} }};").unwrap();
        writeln!(calls, "show<F{index}>(\"{index}\");").unwrap();
    }
    format!("{text}int main() {{\n{calls}}}\n")
}

fn difference(definition: &Definition, cuda: &str, hip: &str) -> Option<String> {
    let real = |bits: &str| u32::from_str_radix(bits, 16).map_or(f32::NAN, f32::from_bits);
    let is_near = |a: &str, b: &str| (real(a) - real(b)).abs() <= 2e-6 * real(a).abs().max(1.0);
    let pairs = cuda.split(' ').zip(hip.split(' ')).skip(1).enumerate();
    let mut wrong = pairs.filter(|(_, (a, b))| a != b && !(definition.is_approximate && is_near(a, b)));
    let (input, (a, b)) = wrong.next()?;
    Some(format!("{}: {b} for {a} at input {input}, and {} more", definition.name, wrong.count()))
}

#[test]
fn device_functions_and_ptx_give_their_documented_values() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let all = definitions::all();
    write("values.h", HARNESS);
    write("definitions.h", include_str!("../programs/definitions.h"));
    write("reference.cpp", &program(&all, |definition| &definition.on_host));
    build(folder.path(), "bin/nvcc", "-w -std=c++17 -Xcompiler -frounding-math -DREFERENCE reference.cpp -o reference");
    fs::remove_file(folder.path().join("reference.cpp")).unwrap();
    write("main.cu", &program(&all, |definition| &definition.on_device));
    assert_eq!(finish(rocready().args(["fix", "--apply", "--rocm", "7.2"]).current_dir(&folder)).code, 0);
    let targets = format!("--offload-arch={WAVE64} --offload-arch={WAVE32}");
    build(folder.path(), "bin/hipcc", &format!("-w -ferror-limit=0 -I. {targets} main.cu -o port"));

    let reference = reference_output(folder.path());
    for target in [WAVE64, WAVE32] {
        let port = run(&format!("--target {target}"), folder.path().join("port"), "");
        assert_eq!([reference.lines().count(), port.out.lines().count()], [all.len(); 2], "{}", port.errors);
        let lines = all.iter().zip(reference.lines().zip(port.out.lines()));
        let differences: Vec<String> = lines.filter_map(|(it, (cuda, hip))| difference(it, cuda, hip)).collect();
        assert!(differences.is_empty(), "{} differ on {target}:\n{}", differences.len(), differences.join("\n"));
    }
}

#[test]
fn the_manual_lists_each_device_function_that_is_not_compared() {
    let manual = include_str!("../../../../../docs/fix-values.md");
    let listed: Vec<&str> =
        manual.split("## What is not compared").nth(1).unwrap().split('`').skip(1).step_by(2).collect();
    let is_listed = |name: &str| {
        listed.iter().any(|it| *it == name || it.strip_suffix('*').is_some_and(|start| name.starts_with(start)))
    };
    let compared = definitions::all();
    let functions = api::symbols().filter(|it| it.library.id == "dev" && it.kind == Kind::Function);
    let names = functions.filter(|it| it.twin != Twin::Missing).map(|it| it.cuda);
    let forgotten: Vec<&str> =
        names.filter(|name| !is_listed(name) && !compared.iter().any(|it| it.name == *name)).collect();
    assert_eq!(forgotten, [""; 0]);
}

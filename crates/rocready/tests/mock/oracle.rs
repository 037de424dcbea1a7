//! The mock as an oracle for `scan` and `fix`: a program that is clean after its port computes the same on 64 lanes as on 32.

use std::fmt::Write;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::Value;

use crate::run::{WAVE32, WAVE64, finish, rocready, run};
use crate::toolchain::tool;

const PROGRAMS: usize = 120;

/// Bodies for a block of 128 threads. Each gives the same result for any width, as long as all its `W`s are the same.
/// `M` is a lane mask, `B` the type that holds a ballot, `COUNT` counts its bits, and `ONE` is a 1 of some type.
const BODIES: [&str; 8] = [
    "for (int d = W / 2; d > 0; d /= 2) x += __shfl_down_sync(M, x, d);\n  if (t % W == 0) atomicAdd(out, x);",
    "for (int d = 1; d < W; d *= 2) x += __shfl_xor_sync(M, x, d);\n  if (t % W == 0) cells[t / W] = x;\n  \
     __syncthreads();\n  if (t < 128 / W) atomicAdd(out, cells[t]);",
    "B hot = __ballot_sync(M, x & 1);\n  if (t % W == 0) atomicAdd(out, COUNT(hot));",
    "B hot = __ballot_sync(M, x & 1);\n  if (t % W == 0) cells[t / W] = COUNT(hot);\n  __syncthreads();\n  \
     int rank = COUNT(hot & ((ONE << (t % W)) - 1));\n  for (int w = 0; w < t / W; w++) rank += cells[w];\n  out[t] = rank;",
    "const int seat = t % W;\n  for (int d = 1; d < W; d *= 2) { int y = __shfl_up_sync(M, x, d); if (seat >= d) x += y; }\n  \
     for (int i = 0; i < t - seat; i++) x += in[i];\n  out[t] = x;",
    "out[t] = __shfl_sync(M, x, 0) - in[t - t % W];",
    "bool any = false;\n  for (int i = 0; i < W; i++) any |= in[(t & ~(W - 1)) + i] == 5;\n  out[t] = any == !!__any_sync(M, x == 5);",
    "for (int d = W / 2; d > 0; d /= 2) x = max(x, __shfl_down_sync(M, x, d, W));\n  if ((t & (W - 1)) == 0) atomicMax(out, x);",
];

fn program(index: usize) -> impl Strategy<Value = String> {
    let pick = |all: &[&'static str]| prop::sample::select(all.to_vec());
    let widths = prop_oneof![
        Just(vec!["32"; 8]),
        Just(vec!["warpSize"; 8]),
        prop::collection::vec(pick(&["32", "warpSize", "SIZE", "size()"]), 8),
    ];
    let words = [
        pick(&["0xffffffff", "~0ull", "__activemask()"]),
        pick(&["unsigned", "auto", "unsigned long long"]),
        pick(&["__popc", "__popcll"]),
        pick(&["1u", "1ull"]),
        pick(&["32", "warpSize"]),
        pick(&["32", "warpSize"]),
    ];
    (pick(&BODIES), widths, words).prop_map(move |(body, widths, [mask, held, count, one, in_macro, in_helper])| {
        let body = body.replace("COUNT", count).replace("ONE", one).replace("B hot", &format!("{held} hot"));
        let body =
            widths.iter().fold(body.replace("(M,", &format!("({mask},")), |body, width| body.replacen('W', width, 1));
        format!(
            "#include <cuda_runtime.h>\n#undef SIZE\n#define SIZE {in_macro}\nnamespace p{index} {{\n\
             __device__ int size() {{ return {in_helper}; }}\n__global__ void kernel(const int* in, int* out) {{\n  \
             __shared__ int cells[4];\n  const int t = threadIdx.x;\n  if (t < 4) cells[t] = 0;\n  __syncthreads();\n  \
             int x = in[t];\n  {body}\n}}\nvoid run(const int* in, int* out) {{ kernel<<<1, 128>>>(in, out); }}\n}}\n"
        )
    })
}

const MAIN: &str = r#"#include <cstdio>
void show(int index, void (*run)(const int*, int*)) {
  int values[128], *in, *out;
  for (int i = 0; i < 128; i++) values[i] = (i * 37 + i / 7) % 101;
  hipMalloc(&in, sizeof values), hipMalloc(&out, sizeof values);
  hipMemcpy(in, values, sizeof values, hipMemcpyHostToDevice), hipMemset(out, 0, sizeof values);
  run(in, out);
  hipMemcpy(values, out, sizeof values, hipMemcpyDeviceToHost);
  printf("%d", index);
  for (int value : values) printf(" %d", value);
  puts("");
}
"#;

#[test]
fn what_is_clean_after_its_port_computes_the_same_on_both_widths() {
    let mut runner = TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(17), ..ProptestConfig::default() });
    let programs: Vec<String> =
        (0..PROGRAMS).map(|index| program(index).new_tree(&mut runner).unwrap().current()).collect();
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    programs.iter().enumerate().for_each(|(index, text)| write(&format!("p{index}.cu"), text));

    assert_eq!(finish(rocready().args(["fix", "--apply"]).current_dir(&folder)).code, 0);
    let report = finish(rocready().args(["scan", "--format", "json"]).current_dir(&folder)).out;
    let report: Value = serde_json::from_str(&report).unwrap();
    let faults = || report["findings"].as_array().unwrap().iter().filter(|finding| finding["verdict"] != "works");
    let clean: Vec<usize> =
        (0..PROGRAMS).filter(|index| faults().all(|it| it["path"] != format!("p{index}.cu"))).collect();
    assert!(clean.len() >= PROGRAMS / 2, "only {} are clean", clean.len());

    let (mut includes, mut calls) = (String::new(), String::new());
    for index in &clean {
        writeln!(includes, "#include \"p{index}.cu\"").unwrap();
        writeln!(calls, "show({index}, p{index}::run);").unwrap();
    }
    write("main.hip", &format!("{includes}{MAIN}int main() {{\n{calls}}}\n"));
    let mut compiler = Command::new(tool("bin/hipcc"));
    compiler
        .args([WAVE64, WAVE32].map(|gfx| format!("--offload-arch={gfx}")))
        .args(["-O2", "-w", "main.hip", "-o", "all"]);
    let built = compiler.current_dir(&folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let [wide, narrow] = [WAVE64, WAVE32].map(|gfx| run(&format!("--target {gfx}"), folder.path().join("all"), ""));
    for ran in [&wide, &narrow] {
        assert_eq!((ran.code, ran.out.lines().count()), (0, clean.len()), "{}", ran.errors);
    }
    let results = clean.iter().zip(wide.out.lines().zip(narrow.out.lines()));
    let wrong: Vec<&str> = results.filter(|(_, (a, b))| a != b).map(|(&index, _)| programs[index].as_str()).collect();
    assert!(wrong.is_empty(), "{} of {} clean programs differ:\n{}", wrong.len(), clean.len(), wrong.join("\n"));
}

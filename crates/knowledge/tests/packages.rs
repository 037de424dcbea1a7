use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_knowledge::packages::{self, Evidence, Package, Status};
use rocready_knowledge::{COMPILED_ROCM, DATE, NEWEST_ROCM, gpus};

fn row(package: Option<&'static Package>) -> &'static str {
    package.map_or("", |package| &package.name)
}

/// The row for `name` or `name[extra,extra]`.
fn required(requirement: &str) -> &'static str {
    let mut parts = requirement.split(['[', ',', ']']).filter(|part| !part.is_empty()).map(str::to_owned);
    row(packages::by_distribution(&parts.next().unwrap_or_default(), &parts.collect::<Vec<_>>()))
}

#[test]
fn every_row_is_dated_and_sourced() {
    for package in packages::all() {
        let name = &package.name;
        assert!(package.checked.len() == DATE.len() && package.checked.as_str() <= DATE, "{name}");
        assert!(!package.sources.is_empty() && package.sources.iter().all(|url| url.starts_with("https://")), "{name}");
        assert!(package.advice.ends_with('.'), "{name}");
        assert!(package.targets.iter().all(|gfx| gpus::named(gfx).is_ok_and(|gpu| gpu.gfx == *gfx)), "{name}");
        assert!(package.evidence != Evidence::Unconfirmed || package.status == Status::Unknown, "{name}");
    }
}

#[test]
fn every_name_leads_to_the_one_row_that_claims_it() {
    let mut seen = HashSet::new();
    for package in packages::all() {
        assert!(seen.insert(("row", package.name.clone())), "{}", package.name);
        let extras = package.extras.join(",").replace('*', "");
        for pattern in &package.distributions {
            assert!(seen.insert(("distribution", format!("{pattern}[{extras}]"))), "{pattern}");
            assert_eq!(required(&format!("{}[{extras}]", pattern.replace('*', "12"))), package.name, "{pattern}");
        }
        for module in &package.imports {
            assert_eq!(row(packages::by_import(module)), package.name, "{module}");
        }
        for repository in &package.repositories {
            let url = format!("https://github.com/{repository}");
            assert_eq!(row(packages::by_repository(&url)), package.name, "{url}");
            assert!(!packages::is_rocm_source(&url), "{url}");
        }
        for fork in &package.rocm_repositories {
            let url = format!("https://github.com/{fork}");
            assert!(packages::is_rocm_source(&url) && packages::by_repository(&url).is_none(), "{url}");
        }
    }
}

#[test]
fn requirements_are_found_in_any_spelling() {
    let spellings = [
        ("Flash_Attn", "flash-attn"),
        ("flash.._attn_3", "flash-attn-3"),
        ("cupy-cuda12x", "cupy"),
        ("nvidia_cudnn_cu12", "nvidia-cuda-libraries"),
        ("nvidia-cublas", "nvidia-cuda-libraries"),
        ("nvidia-cuda-runtime-cu11", "nvidia-cuda-libraries"),
        ("nvidia-cudnn-frontend", "cudnn-frontend"),
        ("cuequivariance-ops-torch-cu12", "cuequivariance-ops"),
        ("nccl", "nvidia-cuda-libraries"),
        ("cudatoolkit", "cuda-toolkit"),
        ("cuda-nvcc", "cuda-toolkit"),
        ("pytorch-gpu", "pytorch-cuda"),
        ("pytorch", "torch"),
        ("tensorrt-cu12-libs", "tensorrt"),
        ("tensorrt_llm", "tensorrt-llm"),
        ("cudf-cu12", "cudf"),
        ("faiss-gpu-cu12", "faiss-gpu"),
        ("nvidia-dali-cuda120", "nvidia-dali"),
        ("JAX[k8s,CUDA12_pip]", "jax"),
        ("tensorflow[and_cuda]", "tensorflow"),
        ("unheard-of-cu12", "other-cuda-wheel"),
        ("unheard_of_cu129", "other-cuda-wheel"),
        ("unheard-of-cuda13", "other-cuda-wheel"),
        ("onnxruntime-genai-cuda", "other-cuda-wheel"),
        ("pytorch-cuda", "pytorch-cuda"),
        ("nixl-cu13", "nixl"),
        ("isaacsim-core", "isaac"),
    ];
    for (requirement, name) in spellings {
        assert_eq!(required(requirement), name, "{requirement}");
    }
}

#[test]
fn a_wheel_that_gained_rocm_support_names_the_release() {
    for (name, since) in [("bitsandbytes", "0.49.0"), ("tilelang", "0.1.10")] {
        let package = packages::by_distribution(name, &[]).unwrap();
        assert_eq!((package.status, package.since.as_deref()), (Status::Works, Some(since)), "{name}");
    }
}

#[test]
fn a_later_rocm_may_cover_more_gpus() {
    let package = packages::by_distribution("bitsandbytes", &[]).unwrap();
    let on = |gfx| [COMPILED_ROCM, NEWEST_ROCM].map(|rocm| package.is_documented_for(gfx, rocm));
    assert_eq!([on("gfx942"), on("gfx1030")], [[true, true], [false, true]]);
}

#[test]
fn rocm_and_cpu_requirements_have_no_row() {
    let names = "cupy-rocm-7-0 amd-flashinfer amd_gsplat tensorflow-rocm jax[rocm7-local] jax-rocm7-plugin jax \
                 tensorflow faiss-cpu onnxruntime spconv-triton hip-python-as-cuda numba amdsmi barracuda";
    for requirement in names.split(' ').chain([""]) {
        assert_eq!(required(requirement), "", "{requirement}");
    }
}

#[test]
fn the_longest_module_prefix_wins() {
    let modules = [
        ("flash_attn.cute.interface", "flash-attn-4"),
        ("flash_attn.ops.triton.rotary", "flash-attn"),
        ("flash_attn.cuter", "flash-attn"),
        ("cuda.bindings.driver", "cuda-python"),
        ("cuda.core.experimental", "cuda-core"),
        ("cuda.tile", "cuda-tile"),
        ("GPUtil", "gputil"),
        ("torch.backends.cudnn", ""),
        ("numba.cuda.jit", "numba-cuda"),
        ("nvidia.dali.fn", "nvidia-dali"),
        ("amp_C", "apex"),
        ("numba", ""),
        ("torch.cuda", ""),
        ("apexcharts", ""),
        (".cuda", ""),
    ];
    for (module, name) in modules {
        assert_eq!(row(packages::by_import(module)), name, "{module}");
    }
}

#[test]
fn a_repository_is_found_in_any_url() {
    let urls = [
        ("git+https://github.com/NVIDIA/apex.git@22.03#egg=apex", "apex"),
        ("git@github.com:NVIDIA/apex.git", "apex"),
        ("git+ssh://git@github.com:22/nvidia/apex@release/1", "apex"),
        ("https://github.com/NVIDIA/apex/archive/refs/tags/24.04.zip", "apex"),
        ("https://proxy.example/https://github.com/NVIDIA/apex/", "apex"),
        ("git+https://github.com/Dao-AILab/flash-attention#subdirectory=hopper", "flash-attn-3"),
        ("git+https://github.com/Dao-AILab/flash-attention#subdirectory=flash_attn/cute", "flash-attn-4"),
        ("https://github.com/NVIDIA/apex-tools", ""),
        ("://@:", ""),
    ];
    for (url, name) in urls {
        assert_eq!(row(packages::by_repository(url)), name, "{url}");
    }
}

#[test]
fn rocm_sources_are_told_from_others() {
    let urls = [
        ("https://download.pytorch.org/whl/rocm7.1", true),
        ("https://example.com/torch-2.9.0%2Brocm6.4-cp312.whl", true),
        ("https://repo.radeon.com/wheels/", true),
        ("git@github.com:ROCmSoftwarePlatform/apex.git", true),
        ("https://download.pytorch.org/whl/cu124", false),
        ("https://example.com/procmon/x-linux_amd64.whl", false),
        ("https://notamd.com/simple", false),
    ];
    for (url, expected) in urls {
        assert_eq!(packages::is_rocm_source(url), expected, "{url}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_login_or_revision_hides_a_repository(login in "([aé:0]{1,8}@)?", rest in "([@/#?][aé0@/#?=.]{0,16})?") {
        let url = format!("git+https://{login}github.com/NVIDIA/apex.git{rest}");
        prop_assert_eq!(row(packages::by_repository(&url)), "apex");
        prop_assert!(!packages::is_rocm_source(&url));
    }
}

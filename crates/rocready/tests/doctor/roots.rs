//! Reading a machine's files.

use serde_json::json;

use crate::machine::{Machine, NODES};

const NONE: [&str; 0] = [];

fn on_bus(machine: &Machine, address: &str, class: &str) {
    let folder = format!("sys/devices/pci0000:00/0000:00:1c.0/{address}");
    for (file, text) in [("class", class), ("vendor", "0x1002"), ("device", "0x73bf")] {
        machine.write(&format!("root/{folder}/{file}"), format!("{text}\n"));
    }
    machine.link(&format!("root/{folder}/driver"), "../../../../bus/pci/drivers/amdgpu");
    machine.link(&format!("root/sys/bus/pci/devices/{address}"), format!("../../../../{folder}"));
}

#[test]
fn reads_each_gpus_target_and_atomics() {
    let report = Machine::with(&[(90010, 1), (90010, 13), (90010, 0), (90010, 5)]).report("--root root");
    let gpus = report.0["gpus"].as_array().unwrap();
    assert_eq!(
        json!(gpus.iter().map(|gpu| &gpu["pcie_atomics"]).collect::<Vec<_>>()),
        json!([true, false, null, true])
    );
    assert_eq!(
        json!([gpus[1]["gfx"], gpus[1]["pci_address"], gpus[1]["compute_units"]]),
        json!(["gfx90a", "0000:02:00.0", 104])
    );
    assert_eq!(report.alarms(""), ["warning pcie-atomics"]);
}

#[test]
fn a_qemu_guest_without_atomics_gets_the_qemu_remedy() {
    let machine = Machine::with(&[(100300, 13)]);
    machine.write("root/sys/class/dmi/id/sys_vendor", "QEMU\n");
    on_bus(&machine, "0000:01:00.0", "0x030000");
    on_bus(&machine, "0000:01:00.1", "0x040300");
    let report = machine.report("--root root");
    report.has(
        "pcie-atomics",
        "warning",
        &["QEMU virtual machine", "its audio", "behind 0000:00:1c.0", "pcie-root-port"],
    );
    report.has("kfd-skipped-gpu", "ok", &[]);
}

#[test]
fn finds_what_is_wrong_with_a_container_on_a_desktop() {
    let machine = Machine::with(&[(100306, 1), (110000, 1)]);
    machine.write("root/.dockerenv", "");
    machine.write("root/proc/mounts", "shm /dev/shm tmpfs rw,nosuid,size=65536k,inode64 0 0\n");
    machine.set_mode("root/dev/kfd", 0);
    on_bus(&machine, "0000:09:00.0", "0x030000");
    let report = machine.report("--root root");
    let wanted =
        ["critical kfd-permission", "warning shm-size", "warning integrated-gpu-first", "warning kfd-skipped-gpu"];
    assert_eq!(report.alarms(""), wanted);
    report.has("shm-size", "warning", &["64 MiB", "--shm-size"]);
    std::fs::remove_dir_all(machine.path("root/dev/dri")).unwrap();
    machine.report("--root root").has("render-nodes", "critical", &["renderD129 is missing"]);
}

#[test]
fn tells_a_missing_driver_from_a_missing_gpu_and_from_wsl() {
    let machine = Machine::with(&[]);
    std::fs::remove_dir_all(machine.path("root/sys/class")).unwrap();
    machine.write("root/proc/modules", "ext4 1 0 - Live 0x0\n");
    let text = machine.run("--root root");
    assert_eq!((text.code, text.out.matches("no AMD GPU").count()), (0, 1), "{}", text.out);
    assert!(
        text.out.contains("Little could be checked") && text.out.contains("not checked: an AMD GPU, ROCm"),
        "{}",
        text.out
    );
    machine.write("root/proc/version", "Linux version 6.6.87.2-microsoft-standard-WSL2 (builder@host)\n");
    assert_eq!(machine.report("--root root").alarms(""), ["warning wsl"]);
    machine.write("root/proc/version", "Linux version 6.8.0 (builder@host)\n");
    machine.write("root/etc/modprobe.d/gpu.conf", "# blacklist radeon\r\nblacklist amdgpu\r\n");
    on_bus(&machine, "0000:01:00.0", "0x120000");
    assert_eq!(machine.report("--root root").alarms(""), ["critical amdgpu-driver", "warning amdgpu-blacklist"]);
}

#[test]
fn finds_installs_and_their_kernel_files_in_each_layout() {
    let machine = Machine::with(&[(90402, 1)]);
    let install = "root/opt/rocm-6.4.1";
    machine.write(&format!("{install}/.info/version"), "6.4.1-83\n");
    machine.link("root/opt/rocm", "/etc/alternatives/rocm");
    machine.link("root/etc/alternatives/rocm", "/opt/rocm-6.4.1");
    for file in [
        "libamdhip64.so.6",
        "libamdhip64.so.6.4.60401",
        "librocblas.so.4",
        "rocblas/library/TensileLibrary_lazy_gfx90a.dat",
        "rocblas/library/Kernels.so-000-gfx942.hsaco",
        "libhipblaslt.so.0",
        "hipblaslt/library/gfx942/TensileLibrary_lazy_gfx942.dat.zlib",
    ] {
        machine.write(&format!("{install}/lib/{file}"), "");
    }
    let report = machine.report("--root root");
    assert_eq!(report.alarms(""), ["critical rocblas-kernels"]);
    report.has("rocm", "ok", &["ROCm 6.4.1 in /opt/rocm-6.4.1"]);
    report.has("hipblaslt-kernels", "ok", &["gfx942"]);

    for file in ["libamdhip64.so.5", "libamdhip64.so.5.7.31921", "rocblas/2.47.0/library/TensileLibrary_gfx942.dat"] {
        machine.write(&format!("root/usr/lib/x86_64-linux-gnu/{file}"), "");
    }
    machine.write("root/etc/ld.so.conf.d/x86_64-linux-gnu.conf", "# Multiarch\n/usr/lib/x86_64-linux-gnu\n");
    machine.write("root/etc/ld.so.conf.d/zz.conf", "/opt/rocm/lib\n");
    let report = machine.report("--root root");
    assert_eq!(report.alarms(""), ["warning rocm-mixed"]);
    report.has("rocblas-kernels", "ok", &["2.47.0"]);
}

#[test]
fn this_machines_variables_lead_to_installs() {
    let mut machine = Machine::with(&[]);
    for (name, version) in [("old", "5.7.1"), ("new", "7.0.0")] {
        machine.write(&format!("{name}/.info/version"), version);
        ["bin/hipcc", "lib/libamdhip64.so"].iter().for_each(|file| machine.write(&format!("{name}/{file}"), ""));
    }
    [("PATH", "@/new/bin"), ("LD_LIBRARY_PATH", "@/old/lib"), ("ROCM_PATH", "@/gone")]
        .iter()
        .for_each(|(name, value)| machine.set(name, value));
    let report = machine.report("--no-python");
    report.has("rocm-mixed", "warning", &["5.7, 7.0", "reached by LD_LIBRARY_PATH", "reached by PATH"]);
    report.has("rocm-path", "warning", &["gone"]);
    assert_eq!(machine.report("--root root").alarms(""), NONE);
}

#[test]
fn a_root_takes_nothing_from_this_machine_but_labelled_variables() {
    let mut machine = Machine::with(&[(90010, 1)]);
    machine.link("root/etc/os-release", "/etc/os-release");
    machine.link("root/proc", "../../../../../../../../proc");
    machine.set("KUBERNETES_SERVICE_HOST", "set");
    let facts = json!({"gfx": "gfx90a", "gpu_count": "1", "integrated_gpu": "no", "pcie_atomics": "yes"});
    assert_eq!(machine.report("--root root").0["facts"], facts);
    machine.set("HIP_VISIBLE_DEVICES", "1");
    machine.report("--root root").has("hip-visible-devices", "critical", &["in the shell that ran doctor --root"]);
}

#[test]
fn a_damaged_node_is_reported_and_the_others_are_read() {
    let machine = Machine::with(&[(90010, 1), (90010, 1), (90010, 1), (110000, 1)]);
    machine.write(&format!("{NODES}/1/properties"), "cpu_cores_count 0\nsimd_co");
    std::fs::remove_file(machine.path(&format!("{NODES}/2/properties"))).unwrap();
    assert!(machine.command("mkfifo").arg(format!("{NODES}/2/properties")).status().unwrap().success());
    machine.write(
        &format!("{NODES}/3/properties"),
        format!("\u{feff}simd_count 4\r\ngfx_target_version 90402\r\n{}", "\0".repeat(4000)),
    );
    let report = machine.report("--root root");
    assert_eq!(report.0["facts"]["gfx"], "gfx1100+gfx942");
    report.has("unreadable-files", "unknown", &["cut short", "not a plain file"]);
    machine.refuses("--root nowhere", "--root nowhere: No such file");
    machine.refuses("--root root/dev/kfd", "not a folder");
    machine.refuses("--root root/sys", "none of sys/");
}

#[test]
fn nodes_that_a_device_cgroup_denies_are_hidden_gpus() {
    // No plain file gives EPERM as KFD's do, so a library does that for the files of some nodes.
    const DENY: &str = r#"
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <errno.h>
        #include <fnmatch.h>
        #include <stdlib.h>
        int open64(const char* path, int flags, int mode) {
            if (fnmatch(getenv("DENIED"), path, 0) == 0) return errno = EPERM, -1;
            return ((int (*)(const char*, int, int))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
        }"#;
    let mut machine = Machine::with(&[(90402, 1), (90402, 1)]);
    machine.write("deny.c", DENY);
    assert!(machine.command("cc").args(["-shared", "-fPIC", "deny.c", "-o", "deny.so"]).status().unwrap().success());
    on_bus(&machine, "0000:01:00.0", "0x120000");
    machine.set("LD_PRELOAD", "@/deny.so");
    machine.set("DENIED", "*/nodes/1/*");
    let report = machine.report("--root root");
    report.has("container-devices", "info", &["1 of the machine's 2 GPUs"]);
    assert_eq!(report.alarms(""), NONE);
    machine.set("DENIED", "*/nodes/[12]/*");
    assert_eq!(machine.report("--root root").alarms(""), ["critical container-devices"]);
}

#[test]
fn finds_the_releases_inside_opt_rocm() {
    let machine = Machine::with(&[(120500, 1)]);
    for release in ["7.14", "10.0", "10.2"] {
        machine.write(&format!("root/opt/rocm/core-{release}/.info/version"), format!("{release}.0\n"));
        machine.write(&format!("root/opt/rocm/core-{release}/lib/libamdhip64.so.7"), "");
    }
    machine.report("--root root").has("rocm", "ok", &["ROCm 10.2.0 in /opt/rocm/core-10.2", "core-7.14"]);
    machine.link("root/opt/rocm/lib", "/opt/rocm/core-10.0/lib");
    let report = machine.report("--root root");
    report.has("rocm", "ok", &["ROCm 10.0.0 in /opt/rocm/core-10.0, reached by /opt/rocm"]);
    report.has("rocm-mixed", "ok", &["Of 3 ROCm installs"]);
}

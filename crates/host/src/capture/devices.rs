//! The driver and its device files.

use super::root::Root;
use crate::snapshot::{Access, DeviceFile, Driver};

const MODPROBE_FOLDERS: [&str; 2] = ["/etc/modprobe.d", "/usr/lib/modprobe.d"];

pub fn read_driver(root: &Root, driver: &mut Driver) {
    let modules = || root.read("/proc/modules").ok();
    let is_loaded = driver.has_topology
        || root.exists("/sys/module/amdgpu")
        || modules().is_some_and(|modules| modules.lines().any(|line| line.starts_with("amdgpu ")));
    driver.loaded = (is_loaded || root.exists("/sys/module") || modules().is_some()).then_some(is_loaded);
    driver.version = root.line("/sys/module/amdgpu/version");
    driver.kfd = file(root, "/dev/kfd");
    for folder in MODPROBE_FOLDERS {
        let files = root.list(folder).into_iter().filter(|name| name.ends_with(".conf"));
        let paths = files.map(|name| format!("{folder}/{name}"));
        driver
            .blacklisted_in
            .extend(paths.filter(|path| root.read(path).is_ok_and(|text| text.lines().any(blocks_amdgpu))));
    }
}

fn blocks_amdgpu(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["blacklist", "amdgpu", ..] => true,
        ["install", "amdgpu", command] => command.ends_with("/false") || command.ends_with("/true"),
        _ => false,
    }
}

pub fn file(root: &Root, path: &str) -> DeviceFile {
    let mut file = DeviceFile { path: path.to_owned(), ..DeviceFile::default() };
    if root.exists(path) {
        describe(root, &mut file);
    } else {
        // A copy may leave out the whole folder; a /dev with `null` in it is complete.
        let folder = path.rsplit_once('/').map_or(path, |(folder, _)| folder);
        let is_telling =
            root.is_live() || root.exists(folder) || root.exists("/dev/null") || root.exists("/.dockerenv");
        file.access = if is_telling { Access::Missing } else { Access::Unknown };
    }
    file
}

#[cfg(not(unix))]
fn describe(_: &Root, file: &mut DeviceFile) {
    file.access = Access::Present;
}

/// Asks the kernel, which knows of ACLs and cgroups too. Opening the device would wake the GPU.
#[cfg(unix)]
fn describe(root: &Root, file: &mut DeviceFile) {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use rustix::fs::Access as Wanted;
    use rustix::io::Errno;

    let Ok((metadata, path)) = root.locate(&file.path).and_then(|path| Ok((path.metadata()?, path))) else { return };
    file.mode = Some(format!("{:04o}", metadata.mode() & 0o777));
    if !metadata.file_type().is_char_device() {
        // A copy has a new owner, so its mode tells only if it keeps everyone out.
        file.access = if metadata.mode() & 0o666 == 0 { Access::Denied } else { Access::Present };
        return;
    }
    file.group = Some(group_name(root, metadata.gid()));
    file.access = match rustix::fs::access(&path, Wanted::READ_OK | Wanted::WRITE_OK) {
        Ok(()) => Access::Granted,
        Err(Errno::ACCESS) => Access::Denied,
        Err(Errno::PERM) => Access::Blocked,
        Err(_) => Access::Unknown,
    };
}

#[cfg(unix)]
fn group_name(root: &Root, id: u32) -> String {
    let (groups, id) = (root.read("/etc/group").unwrap_or_default(), id.to_string());
    let name = groups.lines().find(|line| line.split(':').nth(2) == Some(&id)).and_then(|line| line.split(':').next());
    name.filter(|name| ["render", "video", "root"].contains(name)).map_or(id.clone(), str::to_owned)
}

//! Wheels and installed packages. Needs the compilers of `scripts/install-test-tools`, `cc` and `python3`.

mod damage;
mod fixtures;
mod installed;
#[path = "../../common/toolchain.rs"]
mod toolchain;
mod wheels;

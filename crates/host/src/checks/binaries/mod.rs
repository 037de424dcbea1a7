//! The programs and libraries that the user names.

mod binary_arch;
mod binary_hostcall;
mod binary_unread;

checks![binary_arch, binary_hostcall, binary_unread];

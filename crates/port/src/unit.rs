use std::ops::Deref;

use rocready_scan::cpp::unit;

use crate::porter::Porter;

/// A file as one target compiles it, with what the port knows of the whole project.
#[derive(Clone, Copy)]
pub struct Unit<'r, 'a> {
    pub scanned: &'r unit::Unit<'a>,
    pub porter: &'r Porter<'r>,
}

impl<'a> Deref for Unit<'_, 'a> {
    type Target = unit::Unit<'a>;

    fn deref(&self) -> &Self::Target {
        self.scanned
    }
}

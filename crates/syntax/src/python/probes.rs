//! How a program looks into texts and answers that differ between GPU vendors.

use rocready_core::Span;

use super::Site;
use crate::guard::Term;

#[derive(Debug, Default)]
pub struct Probes {
    pub inspections: Vec<Inspection>,
    pub property_reads: Vec<PropertyRead>,
    pub entries: Vec<Entry>,
}

/// Something that a library tells a program, and that has another form on ROCm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// `torch.__version__`, or the version of the installed distribution.
    TorchVersion,
    /// `torch.cuda.get_arch_list()`.
    Architectures,
    /// The `compute_capability` of a device.
    ComputeCapability,
    /// ONNX Runtime's `get_available_providers()`.
    Providers,
    /// A tensor's `data_ptr()`.
    Address,
}

/// A place where a value is searched, ordered or converted.
#[derive(Debug)]
pub struct Inspection {
    pub site: Site,
    /// The answer that the value was made from, where that is known.
    pub subject: Option<Answer>,
    pub look: Look,
    /// The innermost `and` expression that it is part of.
    pub conjunction: Option<Span>,
}

#[derive(Debug, PartialEq)]
pub enum Look {
    /// It is searched for, or compared with, a text or any of a list of texts. A regular expression counts as its text.
    Search(Term),
    /// It is cut at this text.
    Split(Term),
    /// It is one side of `<`, `<=`, `>` or `>=`.
    Order,
    /// It is parsed as a number or a version.
    Parse,
    /// It is copied into a tensor or an array.
    Copy,
}

/// A read of an attribute that only some vendors' devices have.
#[derive(Debug)]
pub struct PropertyRead {
    pub site: Site,
    pub of: Term,
    pub name: Box<str>,
}

/// `table[key] = value`, `table.setdefault(key, value)` or `os.putenv(key, value)`, with a wanted word as the key.
#[derive(Debug)]
pub struct Entry {
    pub site: Site,
    pub key: Term,
    pub value: Term,
    pub value_span: Span,
}

use rocready_core::{Span, Verdict, path};

use crate::Rule;
use crate::hit::Hit;
use crate::rule::rule;

pub static RULE: Rule = rule!("stale-variant");

const UPDATE: &str = "Run `rocready fix`, which updates the variant and keeps your edits to it.";

pub fn new_statement(span: Span, variant: &str) -> Hit {
    RULE.hit(
        Verdict::Mechanical,
        span,
        format!("The ROCm variant {} lacks this change.", path::file_name(variant)),
        UPDATE,
    )
}

pub fn removal(span: Span, variant: &str) -> Hit {
    let message =
        format!("Lines were removed from this file after its ROCm variant {} was written.", path::file_name(variant));
    RULE.hit(Verdict::Mechanical, span, message, UPDATE)
}

pub fn unmerged(span: Span, original: &str) -> Hit {
    let message = format!("This change to {} could not be merged into its ROCm variant.", path::file_name(original));
    RULE.hit(Verdict::Mechanical, span, message, "Make the change here if ROCm needs it, and then delete this comment.")
}

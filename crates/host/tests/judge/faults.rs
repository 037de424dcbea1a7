use std::collections::BTreeSet;

use rocready_host::{Severity, ids, judge};

use crate::changed;

pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("faults.txt").lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" =>"))
}

#[test]
fn a_healthy_machine_passes_every_check() {
    let checks = judge(&changed(""));
    assert_eq!(checks.iter().filter(|check| check.severity != Severity::Ok).collect::<Vec<_>>(), [&checks[0]; 0]);
    assert!(checks.len() >= 60 && checks.iter().all(|check| check.fix.is_none()), "{}", checks.len());
}

#[test]
fn each_fault_is_found_and_nothing_else() {
    let mut wrong = Vec::new();
    for (changes, wanted) in cases() {
        let checks = judge(&changed(changes)).into_iter().filter(|check| check.severity != Severity::Ok);
        let found: BTreeSet<_> = checks.map(|check| format!("{}:{}", check.severity.name(), check.id)).collect();
        if found != wanted.split_whitespace().map(str::to_owned).collect() {
            wrong.push(format!("{changes}\n  wanted{wanted}\n  found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_alarm_has_evidence_a_consequence_and_a_fix() {
    let alarms = cases().flat_map(|(changes, _)| judge(&changed(changes))).filter(|check| check.severity.is_alarm());
    for alarm in alarms {
        assert!(!alarm.evidence.is_empty() && alarm.consequence.is_some() && alarm.fix.is_some(), "{alarm:?}");
    }
}

#[test]
fn each_check_has_its_own_id_a_case_and_a_row_in_the_manual() {
    let tested: BTreeSet<_> = cases().flat_map(|(_, wanted)| wanted.split([' ', ':'])).collect();
    let manual = include_str!("../../../../docs/doctor.md");
    assert_eq!(ids().collect::<BTreeSet<_>>().len(), ids().count());
    assert!(manual.contains(&format!("{} checks", ids().count())));
    for id in ids() {
        assert!(tested.contains(id) && manual.contains(&format!("| `{id}` |")), "{id}");
    }
}

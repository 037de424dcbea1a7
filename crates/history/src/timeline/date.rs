use std::fmt;
use std::str::FromStr;

const SECONDS_PER_DAY: i64 = 86_400;
/// 9999-12-31.
const LAST_DAY: i64 = 2_932_896;

/// A day in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    days_since_1970: i64,
}

impl Date {
    pub fn from_timestamp(seconds: i64) -> Self {
        Self { days_since_1970: (seconds / SECONDS_PER_DAY).clamp(0, LAST_DAY) }
    }

    pub fn last_second(self) -> i64 {
        (self.days_since_1970 + 1) * SECONDS_PER_DAY - 1
    }

    pub fn days_since(self, earlier: Self) -> i64 {
        self.days_since_1970 - earlier.days_since_1970
    }

    pub(super) fn day_before(self) -> Self {
        Self { days_since_1970: self.days_since_1970 - 1 }
    }

    /// `month` counts from January of the year 0.
    pub(super) fn first_of_month(month: i64) -> Self {
        // In a year that starts in March, the leap day comes last.
        let (year, within) = ((month - 2) / 12, (month - 2) % 12);
        Self { days_since_1970: year * 365 + year / 4 - year / 100 + year / 400 + (153 * within + 2) / 5 - 719_468 }
    }

    pub(super) fn month(self) -> i64 {
        let at_most = 1970 * 12 + self.days_since_1970 * 4800 / 146_097 + 1;
        (0..=at_most).rev().find(|&month| Self::first_of_month(month) <= self).unwrap_or(0)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let month = self.month();
        let day = self.days_since(Self::first_of_month(month)) + 1;
        f.pad(&format!("{:04}-{:02}-{day:02}", month / 12, month % 12 + 1))
    }
}

/// Reads `2026-05-26`, or `2026-05` or `2026` for their first day.
impl FromStr for Date {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<i64>> = text.trim().split(['-', '/']).map(|part| part.parse().ok()).collect();
        let date = numbers.filter(|numbers| numbers.len() <= 3).and_then(|numbers| {
            let [year, month, day] = [0, 1, 2].map(|index| numbers.get(index).copied().unwrap_or(1));
            let is_in_range = (1970..=9999).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day);
            let month = is_in_range.then(|| year * 12 + month - 1)?;
            let date = Self { days_since_1970: Self::first_of_month(month).days_since_1970 + day - 1 };
            (date.month() == month).then_some(date)
        });
        date.ok_or_else(|| "give a date such as 2026-05-26 or 2026-05".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_reads_back() {
        assert_eq!(Date::from_timestamp(1_709_251_199).to_string(), "2024-02-29");
        for days_since_1970 in (0..50_000).chain([LAST_DAY]) {
            let date = Date { days_since_1970 };
            assert_eq!(date.to_string().parse(), Ok(date));
        }
    }

    #[test]
    fn refuses_what_is_no_day() {
        for text in ["", "yesterday", "2023-02-29", "2024-13", "26-05-2026", "2024-01-01-01"] {
            assert!(text.parse::<Date>().is_err(), "{text}");
        }
    }
}

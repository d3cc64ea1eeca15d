//! The Markdown tables, printed a row at a time.

use std::time::Duration;

use anyhow::Result;

/// What was not measured.
pub const NOTHING: &str = "–";

pub struct Row {
    pub cells: Vec<String>,
    pub cost: Cost,
}

/// What is compared between one size and the next.
#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub memory: Option<u64>,
}

/// The last column is the memory.
pub fn print_header(title: &str, columns: &[String]) {
    println!("\n### {title}\n");
    println!("| {} | Memory |", columns.join(" | "));
    println!("| --- |{}", " ---: |".repeat(columns.len()));
}

/// The labels fill the first columns, and the row the rest.
pub fn print_row(labels: &[String], columns: &[String], row: &Result<Row>) {
    let mut cells = labels.to_vec();
    match row {
        Ok(row) => cells.extend(row.cells.iter().cloned().chain([megabytes(row.cost.memory)])),
        Err(error) => cells.push(failure(error)),
    }
    cells.resize(columns.len() + 1, NOTHING.into());
    println!("| {} |", cells.join(" | "));
}

pub fn megabytes(bytes: Option<u64>) -> String {
    bytes.map_or(NOTHING.into(), |bytes| format!("{} MB", figure(bytes as f64 / 1e6)))
}

/// Of the time and the memory, when the rules grow by this factor.
pub fn growth(rules: f64, before: Cost, after: Cost) -> String {
    let per_tenfold = |ratio: f64| times(ratio.powf(1.0 / rules.log10()));
    let memory = before.memory.zip(after.memory).map(|(before, after)| per_tenfold(after as f64 / before as f64));
    format!("{}, {}", per_tenfold(after.time.div_duration_f64(before.time)), memory.unwrap_or(NOTHING.into()))
}

pub fn failure(error: &anyhow::Error) -> String {
    const LONGEST: usize = 100;
    let text: String = format!("{error:#}").chars().take_while(|&it| it != '\n').take(LONGEST).collect();
    text.replace('|', "\\|")
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", figure(seconds)),
        seconds => format!("{} ms", figure(seconds * 1e3)),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

/// With commas between thousands, and decimals only below 10.
pub fn figure(number: f64) -> String {
    match number {
        ..10.0 if number.fract() == 0.0 => number.to_string(),
        ..1.0 => format!("{number:.2}"),
        ..10.0 => format!("{number:.1}"),
        _ => {
            let digits = format!("{number:.0}");
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
    }
}

/// By nearest rank; `None` of no samples.
pub fn percentile(samples: &[Duration], percent: usize) -> Option<Duration> {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable();
    sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied()
}

/// The median and the 99th percentile.
pub fn spread(samples: &[Duration]) -> String {
    let both = percentile(samples, 50).zip(percentile(samples, 99));
    both.map_or(NOTHING.into(), |(median, tail)| format!("{} / {}", time(median), time(tail)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let samples: Vec<Duration> = (1..=200).rev().map(Duration::from_millis).collect();
        assert_eq!(spread(&samples), "100 ms / 198 ms");
        assert_eq!(spread(&samples[..1]), "200 ms / 200 ms");
        assert_eq!(spread(&[]), NOTHING);
    }

    #[test]
    fn growth_is_scaled_to_ten_times_the_rules() {
        let cost = |millis, memory| Cost { time: Duration::from_millis(millis), memory: Some(memory) };
        assert_eq!(growth(100.0, cost(1, 5), cost(10_000, 20)), "100×, 2×");
    }
}

//! How long the search for fewer rows goes on. It is counted in steps, so that results repeat on any machine.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    #[default]
    Normal,
    High,
}

impl Effort {
    /// The most steps, those that set up the search included. One is a nanosecond or two of work.
    pub(super) fn limit(self) -> u64 {
        match self {
            Self::Normal => 600_000_000,
            Self::High => 7_000_000_000,
        }
    }

    /// The steps of search that an array of this size is worth.
    pub(super) fn worth(self, tuples: u64, rows: u64, columns: u64) -> u64 {
        match self {
            Self::Normal => (tuples * (6 * rows).min(500)).max(rows * columns * 1_000).max(12_000_000),
            Self::High => tuples * 1_000_000,
        }
    }
}

//! The RuleLens workspace, and each editor feature as a plain function of it. Nothing here knows LSP or does I/O.

pub use rulelens_checks as checks;
pub use rulelens_engine as engine;
pub use rulelens_formats as formats;
pub use rulelens_logic as logic;
pub use rulelens_model as model;
pub use rulelens_syntax as syntax;
pub use rulelens_testing as testing;

mod action;
mod allow;
pub mod configuration;
pub mod coverage;
mod disk;
pub mod dmn;
mod document;
pub mod explain;
mod format;
mod given;
mod hover;
mod located;
pub mod markdown;
pub mod navigation;
mod project;
mod quick_fixes;
mod report;
mod settings;
pub mod views;
mod wording;
mod workspace;

pub use action::{Action, ActionKind, Command, Lens};
pub use disk::Disk;
pub use document::{Model, Target};
pub use format::Format;
pub use hover::hover;
pub use project::Project;
pub use quick_fixes::{EXPLAIN, FIX_ALL, actions};
pub use report::{Case, LineColumn, Location, RelatedReport, Report};
pub use settings::{SETTINGS_FILE, Settings, SettingsFinder, parse_code};
pub use wording::{counted, shortened};
pub use workspace::{Fault, Fixed, ImportIndex, Workspace, check_text, fix_text};

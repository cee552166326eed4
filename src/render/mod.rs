//! Shows a report. Renderers only arrange what the report holds.

pub mod text;

//! Reads the data formats that have keys into trees of entries.

mod ini;
mod json;
mod toml;
mod yaml;

use super::entries::Entry;

#[derive(Clone, Copy)]
pub struct Format {
    /// Gives `None` for text that is not valid in the format.
    pub read: fn(&str) -> Option<Entry>,
    /// How the format writes a value that holds nothing.
    pub no_value: &'static str,
}

impl Format {
    /// `extension` is in lower case.
    pub fn of(extension: &str) -> Option<Self> {
        Some(match extension {
            "json" | "geojson" | "webmanifest" | "arb" => Self { read: json::read, no_value: "null" },
            "toml" => Self { read: toml::read, no_value: "\"\"" },
            "yaml" | "yml" => Self { read: yaml::read, no_value: "null" },
            "ini" | "cfg" => Self { read: ini::read, no_value: "" },
            _ => return None,
        })
    }
}

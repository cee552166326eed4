//! The servers that a run can have to itself.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    /// PostgreSQL, with DATABASE_URL and the PG variables set
    Postgres,
    /// Redis, with REDIS_URL set
    Redis,
}

impl Service {
    pub fn usual_port(self) -> u16 {
        match self {
            Self::Postgres => 5432,
            Self::Redis => 6379,
        }
    }

    /// The service that an error's text speaks of, by its port or by its driver's name.
    pub fn named_in(error: &str) -> Option<Self> {
        let error = error.to_lowercase();
        let is_named = |service: &&Self| {
            let drivers: &[&str] = match service {
                Self::Postgres => &["postgres", "psycopg", "pgsql", "asyncpg"],
                Self::Redis => &["redis"],
            };
            let mut numbers = error.split(|sign: char| !sign.is_ascii_digit());
            numbers.any(|number| number == service.usual_port().to_string())
                || drivers.iter().any(|driver| error.contains(driver))
        };
        Self::value_variants().iter().find(is_named).copied()
    }
}

impl std::fmt::Display for Service {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

//! Gives a run servers of its own, from the programs that are installed. They end with the run.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Phase, Service};
use crate::support::error::{Context, Error, Result};

/// Debian keeps a folder for each major version here, and puts no server on PATH.
const DEBIAN_POSTGRES: &str = "/usr/lib/postgresql";
const DATABASE: &str = "verdiff";
const HOST: &str = "127.0.0.1";

/// A service whose program was found.
#[derive(Debug)]
pub struct Server {
    pub service: Service,
    /// Its real path.
    pub program: PathBuf,
}

impl Server {
    pub fn find(service: Service, sandbox: &Sandbox) -> Result<Self> {
        if sandbox.access.forward.contains(&service.usual_port()) {
            let port = service.usual_port();
            return Err(Error::new(format!(
                "--service {service} and --forward {port} both want port {port}"
            ))
            .cure("Leave one out. A service is private to each run, so runs can go side by side."));
        }
        let (program, package) = match service {
            Service::Postgres => {
                (which::which("postgres").ok().or_else(newest_debian_postgres), "postgresql")
            }
            Service::Redis => (which::which("redis-server").ok(), "redis-server"),
        };
        let program = program.ok_or_else(|| {
            Error::new(format!("--service {service} needs its server, which is not installed"))
                .cure(format!("On Debian or Ubuntu, install the package `{package}`."))
        })?;
        let program = match service {
            // Its other programs lie beside the real server, and not always beside a link to it.
            Service::Postgres => program.canonicalize().on("open", &program)?,
            // It is one program that acts by the name that it is called, so only its folder is resolved.
            Service::Redis => {
                let folder = program.with_file_name("").canonicalize().on("open", &program)?;
                folder.join(program.file_name().unwrap_or_default())
            }
        };
        Ok(Self { service, program })
    }

    /// Makes the launch start the server first, and tells the suite where it is.
    pub fn equip(&self, sandbox: &Sandbox, launch: &mut Launch) -> Result<()> {
        let port = if sandbox.shares_the_network() { free_port()? } else { self.service.usual_port() };
        let port = port.to_string();
        let programs = self.program.parent().unwrap_or(&self.program);
        let text = |path: &Path| path.display().to_string();
        let (script, arguments) = match self.service {
            Service::Postgres => {
                (include_str!("postgres.sh"), vec![text(programs), port.clone(), DATABASE.into()])
            }
            Service::Redis => (include_str!("redis.sh"), vec![text(&self.program), port.clone()]),
        };
        launch.add_script(Phase::Services, script, &arguments)?;
        launch.reveal.extend(programs.parent().map(Path::to_owned));
        // A variable that the user passed may name a database that the set-up command makes.
        for (name, value) in self.variables(&port) {
            launch.variables.entry(name.to_owned()).or_insert(value);
        }
        Ok(())
    }

    fn variables(&self, port: &str) -> Vec<(&'static str, String)> {
        let all = |names: &'static [&'static str], value: &str| {
            Vec::from_iter(names.iter().map(|name| (*name, value.to_owned())))
        };
        match self.service {
            Service::Postgres => [
                all(&["DATABASE_URL"], &format!("postgresql://postgres:postgres@{HOST}:{port}/{DATABASE}")),
                all(&["PGHOST", "POSTGRES_HOST"], HOST),
                all(&["PGPORT", "POSTGRES_PORT"], port),
                all(&["PGUSER", "PGPASSWORD", "POSTGRES_USER", "POSTGRES_PASSWORD"], "postgres"),
                all(&["PGDATABASE", "POSTGRES_DB"], DATABASE),
                all(&["VERDIFF_POSTGRES"], &format!("{HOST}:{port}")),
            ]
            .concat(),
            Service::Redis => [
                all(&["REDIS_URL"], &format!("redis://{HOST}:{port}/0")),
                all(&["REDIS_HOST"], HOST),
                all(&["REDIS_PORT"], port),
            ]
            .concat(),
        }
    }
}

fn newest_debian_postgres() -> Option<PathBuf> {
    let versions = fs::read_dir(DEBIAN_POSTGRES).ok()?.flatten();
    let servers = versions.filter_map(|version| {
        let major: u32 = version.file_name().to_str()?.parse().ok()?;
        Some((major, version.path().join("bin/postgres"))).filter(|(_, server)| server.is_file())
    });
    servers.max().map(|(_, server)| server)
}

/// On the host's network, the usual port may be taken.
fn free_port() -> Result<u16> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    Ok(address.map_err(|error| Error::new(format!("found no free port for a service: {error}")))?.port())
}

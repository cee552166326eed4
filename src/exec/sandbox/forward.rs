//! Opens single ports of the host's loopback to a sandbox that has no network.
//!
//! Each port has a Unix socket in the run's folder. verdiff listens on it outside, and a second verdiff
//! listens on the port inside. Both pass the bytes on.

use std::convert::Infallible;
use std::fs;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio::task::JoinSet;

use super::{INSIDE, Launch, Mount};
use crate::model::Phase;
use crate::support::error::{Context, Error, Result};

fn socket(folder: &Path, port: u16) -> PathBuf {
    folder.join(port.to_string())
}

fn loopback(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

/// A closed port would look like a fault of the tests.
pub fn check_is_open(port: u16) -> Result<()> {
    std::net::TcpStream::connect(&loopback(port)[..]).map(drop).map_err(|error| {
        Error::new(format!("--forward {port}: cannot connect to localhost:{port}: {error}"))
            .cure("Start the server first, and publish its port on this machine.")
    })
}

/// Makes the launch start the relay inside the sandbox.
pub fn equip(ports: &[u16], launch: &mut Launch) -> Result<()> {
    let program = std::env::current_exe().on("find", Path::new("verdiff"))?;
    let (relay, sockets) = (Path::new(INSIDE).join("relay"), Path::new(INSIDE).join("ports"));
    let folder = launch.folder.join("ports");
    fs::create_dir_all(&folder).on("create", &folder)?;
    launch.mounts.push(Mount::ReadOnly { from: program, at: relay.clone() });
    launch.mounts.push(Mount::ReadOnly { from: folder, at: sockets.clone() });
    let paths = [relay, sockets].map(|path| path.display().to_string());
    let arguments = Vec::from_iter(paths.into_iter().chain(ports.iter().map(u16::to_string)));
    launch.add_script(Phase::Services, include_str!("relay.sh"), &arguments)
}

/// The end outside the sandbox. It serves until it is dropped.
pub fn serve(ports: &[u16], launch: &Launch) -> Result<JoinSet<()>> {
    let mut listeners = JoinSet::new();
    for &port in ports {
        let path = socket(&launch.folder.join("ports"), port);
        fs::remove_file(&path).ok();
        let listener = UnixListener::bind(&path).on("listen on", &path)?;
        listeners.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((mut inner, _)) = listener.accept().await {
                while connections.try_join_next().is_some() {}
                connections.spawn(async move {
                    let mut outer = TcpStream::connect(&loopback(port)[..]).await?;
                    outer.set_nodelay(true)?;
                    copy_bidirectional(&mut inner, &mut outer).await
                });
            }
        });
    }
    Ok(listeners)
}

/// The end inside the sandbox. It prints a line once it listens, and ends with the run.
pub async fn relay(sockets: &Path, ports: &[u16]) -> io::Result<Infallible> {
    for &port in ports {
        let [old, new] = loopback(port);
        // A kernel may lack IPv6.
        for listener in [TcpListener::bind(old).await?].into_iter().chain(TcpListener::bind(new).await) {
            tokio::spawn(pass_on(listener, socket(sockets, port)));
        }
    }
    println!("listening");
    std::future::pending().await
}

async fn pass_on(listener: TcpListener, socket: PathBuf) {
    while let Ok((mut inner, _)) = listener.accept().await {
        let socket = socket.clone();
        tokio::spawn(async move {
            inner.set_nodelay(true)?;
            copy_bidirectional(&mut inner, &mut UnixStream::connect(socket).await?).await
        });
    }
}

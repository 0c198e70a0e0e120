//! A private PostgreSQL server on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

/// A server with an empty database, stopped and removed when dropped.
pub struct Postgres {
    folder: TempDir,
    port: u16,
    server: Option<Child>,
}

impl Postgres {
    /// Makes a database and starts its server.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let mut this = Self { folder, port: 0, server: None };
        let made = this
            .program("initdb")
            .args(["--no-sync", "--auth=trust", "--username=webrain", "-E", "UTF8", "--locale=C"])
            .output();
        let made = made.expect("PostgreSQL is installed; scripts/test installs it");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        // Another process can take the port between our check and the server's start.
        let started = (0..5).any(|_| {
            this.port =
                TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a free port").port();
            this.launch()
        });
        assert!(started, "PostgreSQL did not start");
        this
    }

    /// The address to give as `store`.
    pub fn url(&self) -> String {
        format!("postgres://webrain@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs SQL and gives what it printed.
    pub fn query(&self, sql: &str) -> String {
        let answer = Command::new(program_path("psql")).args(["-XAtc", sql, &self.url()]).output().expect("psql runs");
        assert!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
        String::from_utf8_lossy(&answer.stdout).trim().to_owned()
    }

    /// The database as SQL that [`Postgres::query`] can run.
    pub fn dump(&self) -> String {
        let mut pg_dump = Command::new(program_path("pg_dump"));
        let dump = pg_dump.args(["--inserts", "--no-owner", &self.url()]).output().expect("pg_dump runs");
        assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
        // These lines are commands of psql, not SQL.
        let is_sql = |line: &&str| !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict");
        String::from_utf8_lossy(&dump.stdout).split_inclusive('\n').filter(is_sql).collect()
    }

    /// Stops the server, cutting its connections.
    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            let _ = self.program("pg_ctl").args(["kill", "QUIT", &server.id().to_string()]).output();
            let _ = server.wait();
        }
    }

    fn launch(&mut self) -> bool {
        let settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=32MB"];
        let mut command = self.program("postgres");
        command.args(["-p", &self.port.to_string()]).args(settings.iter().flat_map(|setting| ["-c", setting]));
        let mut server = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("postgres starts");
        let mut log = BufReader::new(server.stderr.take().expect("it is piped")).lines().map_while(Result::ok);
        self.server = Some(server);
        let ready = log.any(|line| line.contains("ready to accept connections"));
        std::thread::spawn(move || log.count());
        ready
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(program_path(name));
        command.env("PGDATA", self.folder.path().join("data")).env("LC_ALL", "C").current_dir(self.folder.path());
        leave_root(&mut command, self.folder.path());
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Debian keeps the server's programs off the `PATH`, in a folder for each version.
fn program_path(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    versions
        .map(|version| version.path().join("bin").join(name))
        .filter(|path| path.exists())
        .max()
        .unwrap_or_else(|| name.into())
}

/// PostgreSQL refuses to run as root.
#[cfg(unix)]
fn leave_root(command: &mut Command, folder: &Path) {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65_534;
    if matches!(folder.metadata().expect("the folder exists").uid(), 0 | NOBODY) {
        std::os::unix::fs::chown(folder, Some(NOBODY), Some(NOBODY)).expect("root may give a folder away");
        command.uid(NOBODY).gid(NOBODY);
    }
}

#[cfg(not(unix))]
fn leave_root(_: &mut Command, _: &Path) {}

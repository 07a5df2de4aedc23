//! A real OpenSSH server on loopback, with keys of its own.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::{Folder, wait_until};

const SSHD: &str = "/usr/sbin/sshd";

pub struct Sshd {
    /// Holds `host_key`, `user_key`, `known_hosts` and `log`.
    pub files: Folder,
    pub port: u16,
    user: Option<&'static str>,
    server: Child,
}

impl Sshd {
    /// Logs in as whoever runs the tests, to this machine as it is. `$HOME` is `home()`.
    pub fn start() -> Self {
        // As root, sshd insists on this empty folder.
        let _ = fs::create_dir("/run/sshd");
        let files = keys();
        fs::create_dir(files.path("home")).unwrap();
        let settings = format!("SetEnv HOME={}", files.path("home").display());
        let mut command = Command::new(SSHD);
        command.args(["-D", "-e", "-f"]).arg(files.path("sshd_config"));
        let seen_at = files.root().to_owned();
        Self::launch(files, &seen_at, &settings, command, None)
    }

    /// A throwaway host with its own `/etc`, homes, temporary folders and processes. It logs in
    /// as `tester`, who has sudo. `setup` is shell text that root runs first: see `machine.sh`.
    pub fn machine(setup: &str) -> Self {
        assert!(
            rustix::process::geteuid().is_root(),
            "this test makes users in a private mount namespace, which needs root"
        );
        assert!(Path::new("/usr/bin/sudo").exists(), "this test needs the package sudo");
        let files = keys().file("machine.sh", include_str!("machine.sh")).file("setup.sh", setup);
        let mut command = Command::new("unshare");
        command.args(["--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh"]);
        command.arg(files.path("machine.sh")).arg(files.root());
        Self::launch(files, Path::new("/run/machine"), "", command, Some("tester"))
    }

    fn launch(
        files: Folder,
        seen_at: &Path,
        settings: &str,
        mut command: Command,
        user: Option<&'static str>,
    ) -> Self {
        assert!(Path::new(SSHD).exists(), "this test needs the package openssh-server");
        // Another test may take the port before sshd does.
        for _ in 0..5 {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            files.write("sshd_config", config(port, seen_at, settings));
            files
                .write("known_hosts", format!("[127.0.0.1]:{port} {}", files.read("host_key.pub")));
            command.stdin(Stdio::null()).stdout(Stdio::null());
            let mut server =
                command.stderr(File::create(files.path("log")).unwrap()).spawn().unwrap();
            let is_listening = || files.read("log").contains("Server listening");
            wait_until("sshd starts", || is_listening() || server.try_wait().unwrap().is_some());
            if is_listening() {
                return Self { files, port, user, server };
            }
            server.wait().unwrap();
        }
        panic!("sshd did not start:\n{}", files.read("log"));
    }

    pub fn home(&self) -> PathBuf {
        self.files.path("home")
    }

    /// An INI inventory in which all of `hosts`, lines of names and variables, are this server.
    pub fn inventory(&self, hosts: &[&str]) -> String {
        let (hosts, files) = (hosts.join("\n"), self.files.root().display());
        let user = self.user.map(|user| format!("ansible_user={user}\n")).unwrap_or_default();
        // With `ssh_args` set no login is kept. Only a machine ends those that are, when it stops.
        let arguments = if self.user.is_some() { "ssh_common_args" } else { "ssh_args" };
        format!(
            "{hosts}\n[all:vars]\nansible_host=127.0.0.1\nansible_port={}\n{user}\
             ansible_ssh_private_key_file={files}/user_key\n\
             ansible_{arguments}=-F /dev/null -o UserKnownHostsFile={files}/known_hosts\n",
            self.port
        )
    }

    /// A project whose file `hosts` is that inventory.
    pub fn folder(&self, hosts: &[&str]) -> Folder {
        Folder::new().file("hosts", self.inventory(hosts))
    }

    /// Where a `machine`'s own file is seen from here.
    pub fn inside(&self, path: &str) -> PathBuf {
        format!("/proc/{}/root{path}", self.server.id()).into()
    }

    /// Whether a process belongs to this `machine`.
    pub fn contains(&self, pid: i32) -> bool {
        let own = fs::read_link(format!("/proc/{}/ns/pid_for_children", self.server.id())).unwrap();
        fs::read_link(format!("/proc/{pid}/ns/pid")).is_ok_and(|namespace| namespace == own)
    }

    /// Runs shell text as root inside a `machine`, and gives its output.
    #[track_caller]
    pub fn shell(&self, text: &str) -> String {
        assert!(self.user.is_some(), "only a machine is a safe place for this");
        let inside = format!("/proc/{}/ns", self.server.id());
        let mut command = Command::new("nsenter");
        command.args([format!("--mount={inside}/mnt"), format!("--pid={inside}/pid_for_children")]);
        let output = command.args(["sh", "-c", text]).stdin(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{text}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim_end().into()
    }

    /// Takes no more logins. A `machine` loses all its processes too.
    pub fn stop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        self.stop();
    }
}

fn keys() -> Folder {
    let files = Folder::new();
    for name in ["host_key", "user_key"] {
        let mut keygen = Command::new("ssh-keygen");
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f"]).arg(files.path(name));
        assert!(keygen.status().expect("this test needs the package openssh-client").success());
    }
    files
}

fn config(port: u16, files: &Path, settings: &str) -> String {
    let files = files.display();
    format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {files}/host_key\nPidFile none\n\
         AuthorizedKeysFile {files}/user_key.pub\nStrictModes no\nUsePAM no\nMaxStartups 1000\n\
         KexAlgorithms curve25519-sha256\nPermitUserRC no\n{settings}\n"
    )
}

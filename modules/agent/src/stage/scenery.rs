//! The stage's first process. It makes the mounts, and then lasts as long as its holder wants.
//!
//! An overlay hides more than writes: a socket or a pipe that is seen through one is another, with
//! nobody at its other end.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use native::stage::window::{self, Answer};
use native::stage::{WINGS, record};
use nix::sys::signal::{SigHandler, Signal, signal};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::net::{AddressFamily, SocketType};
use rustix::thread::CapabilitySet;
use serde_bytes::ByteBuf;

use super::mounts::{self, Mount, Treatment};
use super::{below, by_descriptor, entrance, props};

/// A folder that every host has and the stage does not need. Only this process sees it covered.
const SCRATCH: &str = "/proc/fs";
const ROOT: &str = "/proc/fs/root";
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
/// A kernel that knows `metacopy` also keeps every change off a file that was opened for reading.
const OVERLAY_OPTIONS: &str = "redirect_dir=on,metacopy=on,index=off";

pub fn upper_folder(scratch: &Path, layer: usize) -> PathBuf {
    scratch.join(format!("upper-{layer}"))
}

pub fn run(cap: u64) -> io::Result<i32> {
    let mut lifeline = UnixStream::from(rustix::stdio::stdin().try_clone_to_owned()?);
    match build(cap) {
        Ok((layers, files)) => {
            let layers = layers.into_iter().map(|it| it.into_os_string().into_encoded_bytes());
            let layers: Answer<Vec<_>> = Ok(layers.map(ByteBuf::from).collect());
            window::send(&lifeline, &layers, &files.each_ref().map(AsFd::as_fd))?;
        }
        Err(error) => {
            return window::send(&lifeline, &Answer::<()>::Err((None, error.to_string())), &[])
                .map(|()| 1);
        }
    }
    // SAFETY: no handler is set. The kernel then reaps the orphans that come to this process.
    unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) }?;
    lifeline.read_to_end(&mut Vec::new()).map(|_| 0)
}

/// Gives the mount points that have an overlay; and the root, the scratch and the window.
fn build(cap: u64) -> io::Result<(Vec<PathBuf>, [OwnedFd; 3])> {
    if !rustix::process::getpid().is_init() {
        return Err(io::Error::other("this process has no namespaces of its own"));
    }
    // Before any other mount, which would otherwise show on the host.
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .map_err(failure("its mounts cannot be made private"))?;
    let of_host = mounts::all()?;
    let size = format!("size={cap},nr_inodes={},mode=755", cap / 1024);
    mount_new("tmpfs", Path::new(SCRATCH), MountFlags::NODEV | MountFlags::NOSUID, &size)?;
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    fs::create_dir(ROOT)?;
    let scratch = File::open(SCRATCH)?;

    let mut layers = Vec::new();
    let (first, others) =
        of_host.split_at(of_host.partition_point(|it| it.point == Path::new("/")));
    first.iter().try_for_each(|mount| show(mount, &mut layers))?;
    if layers.is_empty() {
        return Err(io::Error::other("its root allows no overlay"));
    }
    make_dev()?;
    make_proc()?;
    others.iter().try_for_each(|mount| show(mount, &mut layers))?;

    std::env::set_current_dir(ROOT)?;
    rustix::process::pivot_root(".", ".").map_err(failure("its root cannot be left"))?;
    mount::unmount(".", UnmountFlags::DETACH)?;
    std::env::set_current_dir("/")?;

    let window = make_wings()?;
    props::place()?;
    for layer in layers.iter().filter(|layer| layer.flags.contains(MountFlags::RDONLY)) {
        make_read_only(&layer.point, layer.flags | MountFlags::NODEV)?;
    }
    // A container that shares its host's network may not, and then does without.
    let _ = raise_loopback();
    entrance::keep_only(CapabilitySet::empty())?;
    let layers = layers.iter().map(|layer| layer.point.clone()).collect();
    Ok((layers, [File::open("/")?.into(), scratch.into(), window.into()]))
}

/// Puts one of the host's mounts on the stage.
fn show<'a>(mount: &'a Mount, layers: &mut Vec<&'a Mount>) -> io::Result<()> {
    let (treatment, place) = (mount.treatment(), on_stage(&mount.point));
    let is_wanted = treatment != Treatment::LeftOut && place.symlink_metadata().is_ok();
    let Some(top) = is_wanted.then(|| mount.open()).flatten() else { return Ok(()) };
    let top = (by_descriptor(&top), top);
    let shown = fs::metadata(&top.0).and_then(|about| match treatment {
        _ if !about.is_dir() && !about.is_file() => Ok(()),
        Treatment::ReadOnly => bind_read_only(&top.0, &place, mount.flags | MountFlags::NODEV),
        // Such as a container's /etc/hosts.
        _ if about.is_file() => copy_over(&top.0, &about, &place),
        _ => lay_over(&top.0, &about, mount, layers.len()).map(|()| layers.push(mount)),
    });
    match treatment {
        Treatment::OverlayOrNothing => Ok(()),
        _ => shown.map_err(failure(&format!("{} allows no overlay", mount.point.display()))),
    }
}

fn lay_over(lower: &Path, about: &Metadata, mount: &Mount, layer: usize) -> io::Result<()> {
    let upper = upper_folder(Path::new(SCRATCH), layer);
    let work = upper.with_extension("work");
    [&upper, &work].into_iter().try_for_each(fs::create_dir_all)?;
    take_after(about, &upper)?;
    let [lower, upper, work] = [lower, &upper, &work].map(Path::display);
    let options = format!("lowerdir={lower},upperdir={upper},workdir={work},{OVERLAY_OPTIONS}");
    let flags = mount.flags.difference(MountFlags::RDONLY) | MountFlags::NODEV;
    mount_new("overlay", &on_stage(&mount.point), flags, &options)
}

/// Unless the folder is one of those that stay read-only.
fn copy_over(file: &Path, about: &Metadata, place: &Path) -> io::Result<()> {
    match fs::remove_file(place) {
        Err(error) if error.kind() == io::ErrorKind::ReadOnlyFilesystem => return Ok(()),
        removed => removed?,
    }
    io::copy(&mut File::open(file)?, &mut File::create_new(place)?)?;
    take_after(about, place)
}

fn take_after(model: &Metadata, path: &Path) -> io::Result<()> {
    chown(path, Some(model.uid()), Some(model.gid()))?;
    fs::set_permissions(path, model.permissions())
}

/// The few harmless devices. Their nodes are the host's own, so they are read-only: that lets data
/// through, but no change of mode or owner.
fn make_dev() -> io::Result<()> {
    let (folder, dev) = (Path::new(SCRATCH).join("dev"), on_stage(Path::new("/dev")));
    fs::create_dir(&folder)?;
    mount::mount_bind(&folder, &dev)?;
    for name in DEVICES {
        File::create_new(dev.join(name))?;
        bind_read_only(&Path::new("/dev").join(name), &dev.join(name), MountFlags::NOSUID)?;
    }
    let streams = [("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2")];
    for (name, target) in streams.into_iter().chain([("fd", "/proc/self/fd"), ("ptmx", "pts/ptmx")])
    {
        symlink(target, dev.join(name))?;
    }
    ["pts", "shm"].into_iter().try_for_each(|name| fs::create_dir(dev.join(name)))?;
    fs::set_permissions(dev.join("shm"), Permissions::from_mode(0o1777))?;
    mount_new("devpts", &dev.join("pts"), MountFlags::NOSUID, "newinstance,ptmxmode=666,mode=620")
}

/// All that is not about a process belongs to the kernel, and even its mode is shared.
fn make_proc() -> io::Result<()> {
    let (proc, flags) = (on_stage(Path::new("/proc")), MountFlags::NOSUID | MountFlags::NODEV);
    mount_new("proc", &proc, flags, "").map_err(failure("it allows no second /proc"))?;
    for entry in fs::read_dir(&proc)? {
        let entry = entry?;
        if entry.file_name() != "1" && !entry.file_type()?.is_symlink() {
            bind_read_only(&entry.path(), &entry.path(), flags)?;
        }
    }
    Ok(())
}

fn make_wings() -> io::Result<UnixListener> {
    fs::create_dir(WINGS)?;
    File::create_new(record::path())?;
    let window = UnixListener::bind(window::path())?;
    for path in [record::path(), window::path()] {
        fs::set_permissions(path, Permissions::from_mode(0o666))?;
    }
    Ok(window)
}

fn raise_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    let mut name = [0; libc::IFNAMSIZ];
    name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    let flags = libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as libc::c_short };
    let request = libc::ifreq { ifr_name: name, ifr_ifru: flags };
    // SAFETY: the call only reads the request, which outlives it.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn mount_new(kind: &str, point: &Path, flags: MountFlags, options: &str) -> io::Result<()> {
    Ok(mount::mount(kind, point, kind, flags, CString::new(options)?.as_c_str())?)
}

fn bind_read_only(source: &Path, point: &Path, flags: MountFlags) -> io::Result<()> {
    mount::mount_bind(source, point)?;
    make_read_only(point, flags)
}

/// With `BIND` this concerns the one mount, and not the file system behind it.
fn make_read_only(point: &Path, flags: MountFlags) -> io::Result<()> {
    Ok(mount::mount_remount(point, flags | MountFlags::BIND | MountFlags::RDONLY, "")?)
}

fn on_stage(path: &Path) -> PathBuf {
    below(Path::new(ROOT), path)
}

fn failure<E: Into<io::Error>>(what: &str) -> impl FnOnce(E) -> io::Error {
    move |error| io::Error::other(format!("{what}: {}", error.into()))
}

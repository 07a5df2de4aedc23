//! macOS keeps its users in no file and has no `getent`. No static agent runs there, so libc is safe.

use nix::unistd;
use pycompat::codec::from_os;

use super::User;

pub fn user_by_name(name: &str) -> Option<User> {
    unistd::User::from_name(name).ok()?.map(convert)
}

pub fn user_by_id(uid: u32) -> Option<User> {
    unistd::User::from_uid(uid.into()).ok()?.map(convert)
}

fn convert(user: unistd::User) -> User {
    User {
        name: user.name,
        password: user.passwd.to_string_lossy().into_owned(),
        uid: user.uid.into(),
        gid: user.gid.into(),
        comment: user.gecos.to_string_lossy().into_owned(),
        home: from_os(user.dir),
        shell: from_os(user.shell),
    }
}

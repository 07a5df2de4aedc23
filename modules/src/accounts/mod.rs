//! Users, groups and host names, without NSS.

//! Facts, and the actions that choose a module or wait for a host. The modules themselves are
//! tested against recorded runs, in `tests/differential`.

mod facts;
mod managers;
mod waiting;

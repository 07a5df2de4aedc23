//! The one way in for the user's files.

//! One module for each command.

pub mod check;
pub mod compare;
pub mod graphs;
pub mod init;
pub mod overview;
pub mod resolve;
pub mod split;
pub mod sync;

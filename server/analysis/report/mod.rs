//! Computes the reports that commands give about a whole project.

pub mod affected;
pub mod audit;
pub mod folder_loads;
pub mod governed;
pub mod list;
pub mod map;
pub mod review;
pub mod rule_search;
pub mod show;
pub mod usage;

//! A file has the path by which a tool finds it, and the one that is left when every link is followed.
//! Both count from the root and use `/`. They are apart so that neither is taken for the other.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// Whose file it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Project,
    /// An import names it, and it is never read. Its path is as the import writes it.
    Outside,
    /// In the user's own folders. Its path starts with `~/`, or is absolute.
    User,
    /// In a folder above the root. Its path starts with `../`.
    Above,
    /// An administrator's. Its path is absolute.
    Managed,
}

impl Origin {
    /// `None` for the team's files.
    pub fn personal_name(self) -> Option<&'static str> {
        match self {
            Self::Project | Self::Outside => None,
            Self::User => Some("user"),
            Self::Above => Some("above"),
            Self::Managed => Some("managed"),
        }
    }
}

/// The path by which a tool finds a file. Any part of it may be a link.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NamedPath {
    text: Rc<str>,
    pub origin: Origin,
}

/// A path that holds no link, and so is the same for every name of one file. It is absolute for a personal file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RealPath(Rc<str>);

impl NamedPath {
    pub fn new(path: &str) -> Self {
        Self {
            text: path.into(),
            origin: Origin::Project,
        }
    }

    pub fn outside(written: &str) -> Self {
        Self::of(Origin::Outside, written)
    }

    pub fn of(origin: Origin, path: &str) -> Self {
        Self {
            text: path.into(),
            origin,
        }
    }

    pub fn is_personal(&self) -> bool {
        self.origin.personal_name().is_some()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it names `real` through no link.
    pub fn is(&self, real: &RealPath) -> bool {
        self.origin == Origin::Project && self.text == real.0
    }

    /// For a path whose links cannot be followed, which then stands for itself.
    pub fn unresolved(&self) -> RealPath {
        RealPath(self.text.clone())
    }
}

impl RealPath {
    /// The caller has followed every link in `path`.
    pub fn resolved(path: &str) -> Self {
        Self(path.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&RealPath> for NamedPath {
    fn from(real: &RealPath) -> Self {
        Self {
            text: real.0.clone(),
            origin: Origin::Project,
        }
    }
}

impl Borrow<str> for RealPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

macro_rules! reads_as_text {
    ($path:ty) => {
        impl Deref for $path {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl fmt::Display for $path {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self.as_str(), out)
            }
        }

        impl fmt::Debug for $path {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                fmt::Debug::fmt(self.as_str(), out)
            }
        }
    };
}

reads_as_text!(NamedPath);
reads_as_text!(RealPath);

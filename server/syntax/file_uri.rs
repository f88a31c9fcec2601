//! Converts between `file:` URIs and absolute paths.
//!
//! A drive letter keeps its case, since clients compare URIs as text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::path;

/// The characters that are percent-encoded in the path of a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// The operating system whose path syntax applies.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    /// The system that this program was compiled for.
    pub const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// Converts a `file:` URI to an absolute path. A raw `?` or `#` is part of the path.
    ///
    /// Returns `None` for another scheme, or if the system has no path for the URI, as Unix has none for a remote host.
    pub fn path_of(self, uri: &str) -> Option<String> {
        let rest = percent_decode_str(uri.strip_prefix("file:")?).decode_utf8_lossy();
        let (host, uri_path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", &*rest),
        };
        let is_this_machine = host.is_empty() || host == "localhost";
        if self == Self::Unix {
            return (is_this_machine && uri_path.starts_with('/')).then(|| uri_path.to_owned());
        }
        let without_leading_slashes = uri_path.trim_start_matches('/');
        let with_slashes = match host {
            _ if is_this_machine && path::has_drive(without_leading_slashes) => {
                with_drive_root(without_leading_slashes)
            }
            // Some clients write a network share as `file:////server/share`.
            "" => uri_path
                .starts_with("//")
                .then(|| format!("//{without_leading_slashes}"))?,
            _ if path::has_drive(host) => with_drive_root(&format!("{host}{uri_path}")),
            _ => format!("//{host}{uri_path}"),
        };
        Some(with_slashes.replace('/', "\\"))
    }

    /// Converts an absolute path to a `file:` URI.
    pub fn uri_of(self, absolute: &str) -> String {
        let with_slashes = match self {
            Self::Unix => absolute.to_owned(),
            Self::Windows => absolute.replace('\\', "/"),
        };
        let encoded = utf8_percent_encode(&with_slashes, ESCAPED);
        match self {
            Self::Unix => format!("file://{encoded}"),
            Self::Windows if with_slashes.starts_with("//") => format!("file:{encoded}"),
            Self::Windows => format!("file:///{encoded}"),
        }
    }
}

/// Appends `/` to a bare drive, since `C:` alone means the working folder on that drive.
fn with_drive_root(path_with_drive: &str) -> String {
    match path_with_drive.len() == "C:".len() {
        true => format!("{path_with_drive}/"),
        false => path_with_drive.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::System::{Unix, Windows};

    #[test]
    fn a_uri_survives_a_round_trip_through_a_path() {
        for (system, uri, path) in [
            (Unix, "file:///my%20caf%C3%A9/a%5Cb%23.md", "/my café/a\\b#.md"),
            (Windows, "file:///c%3A/my%20app/a.md", r"c:\my app\a.md"),
            (Windows, "file:///Z%3A/", r"Z:\"),
            (Windows, "file://server/share/a.md", r"\\server\share\a.md"),
            (
                Windows,
                "file://wsl.localhost/Ubuntu/app",
                r"\\wsl.localhost\Ubuntu\app",
            ),
            (Windows, "file://wsl%24/Ubuntu/app", r"\\wsl$\Ubuntu\app"),
            (Windows, "file://localhost/share/a.md", r"\\localhost\share\a.md"),
        ] {
            assert_eq!(system.path_of(uri).as_deref(), Some(path));
            assert_eq!(system.uri_of(path), uri);
        }
    }

    #[test]
    fn other_forms_of_uri_are_converted_or_rejected() {
        for (system, uri, path) in [
            (Unix, "file://localhost/a?b", Some("/a?b")),
            (Unix, "file:/a", Some("/a")),
            (Unix, "file://localhost.example/a", None),
            (Unix, "untitled:/a", None),
            (Windows, "file:///C:/a", Some(r"C:\a")),
            (Windows, "file://C:/a", Some(r"C:\a")),
            (Windows, "file:///c%3a", Some(r"c:\")),
            (Windows, "file://localhost/C:/a", Some(r"C:\a")),
            (Windows, "file://///server/share", Some(r"\\server\share")),
            (Windows, "file:///a", None),
        ] {
            assert_eq!(system.path_of(uri).as_deref(), path, "{uri}");
        }
    }
}

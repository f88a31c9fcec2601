//! The only writes to a project: a requested fix, and a requested set-up.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::disk::{Contents, read_regular};
use super::root;

/// Replaces a file's text in one step, keeping its mode, unless it no longer holds `before`. `real` holds no link.
pub fn replace(root: &Path, real: &str, before: &str, after: &str) -> io::Result<()> {
    let file = root::absolute(root, real);
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(root))?;
    draft.write_all(after.as_bytes())?;
    let metadata = fs::symlink_metadata(&file)?;
    // Under `sudo` the file would otherwise change hands. Anyone else may lack the right, and need it less.
    #[cfg(unix)]
    let _ = {
        use std::os::unix::fs::MetadataExt;
        std::os::unix::fs::fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()))
    };
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    if !matches!(read_regular(&file, before.len() as u64)?, Contents::Bytes(now) if now == before.as_bytes()) {
        return Err(io::Error::other("it changed meanwhile"));
    }
    Ok(draft.persist(file).map(drop)?)
}

/// Writes a file unless something is there already, and says whether it did.
pub fn create(root: &Path, path: &str, text: &str) -> io::Result<bool> {
    let file = root::absolute(root, path);
    let folder = file.parent().unwrap_or(root);
    if !root::canonical(folder).starts_with(root) {
        return Err(io::Error::other("a link on the way leaves the project"));
    }
    fs::create_dir_all(folder)?;
    match fs::File::create_new(file) {
        Ok(mut file) => file.write_all(text.as_bytes()).map(|()| true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_changed_meanwhile_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.md"), "theirs").unwrap();
        assert_eq!(
            super::replace(folder.path(), "a.md", "before", "after").unwrap_err().to_string(),
            "it changed meanwhile"
        );
        assert_eq!(std::fs::read_to_string(folder.path().join("a.md")).unwrap(), "theirs");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

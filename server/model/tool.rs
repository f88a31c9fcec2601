/// What can be said of a tool without looking at a project.
#[derive(Debug)]
pub struct Tool {
    /// As given to `--tool`.
    pub id: &'static str,
    /// As it starts a sentence.
    pub name: &'static str,
    /// The version or source that its loader follows.
    pub models: &'static str,
    /// What makes it active in a project.
    pub detected_by: &'static str,
    /// When an edit to one of its documents takes effect.
    pub edits: &'static str,
    /// It also reads user-level or managed files, which we do not.
    pub reads_beyond_project: bool,
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

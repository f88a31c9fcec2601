/// What can be said of a tool without looking at a project.
#[derive(Debug)]
pub struct Tool {
    /// As given to `--tool`.
    pub id: &'static str,
    /// As it starts a sentence.
    pub name: &'static str,
    /// The version or source that its loader follows.
    pub models: &'static str,
    /// When an edit to one of its documents takes effect.
    pub edits: &'static str,
    /// It also reads user-level or managed files, which we do only when asked.
    pub reads_beyond_project: bool,
    /// It removes HTML comments that stand by themselves before the model sees the text.
    pub removes_comments: bool,
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

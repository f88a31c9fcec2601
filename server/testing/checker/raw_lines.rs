//! Reads Markdown line by line, without a parser or any production code.

/// A line of text, and the headings above it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineWithHeadings {
    pub headings: Vec<String>,
    pub line: String,
}

/// A reader for one document, or for one of the documents joined in a generated file.
#[derive(Default)]
struct LineReader {
    /// The headings above the current line, outermost first, each with its level.
    enclosing_headings: Vec<(usize, String)>,
    /// The characters that opened the code block which the reader is in.
    fence: Option<String>,
    /// The lines read so far, each with the headings above it. A heading counts as a line.
    lines: Vec<(Vec<(usize, String)>, String)>,
}

/// Whether a document's title is among the headings above its lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Title {
    Counts,
    DoesNotCount,
}

/// Returns the non-blank lines with their headings, in order. Front matter, import lines and the comments that `sync`
/// writes are skipped.
pub fn lines_with_headings(text: &str, title: Title) -> Vec<LineWithHeadings> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let split_at_front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let (mut placed_lines, mut readers) = (Vec::new(), vec![LineReader::default()]);
    for line in split_at_front_matter.map_or(text.as_str(), |(_, body)| body).lines() {
        // `sync` marks where each joined document and each inlined import starts. Each has headings of its own.
        if line.contains("<!-- whichrules-sync document") {
            placed_lines.extend(std::mem::take(&mut readers[0]).finish(title));
        } else if line.starts_with("<!-- whichrules-sync import") {
            readers.push(LineReader::default());
        } else if line.starts_with("<!-- whichrules-sync end") && readers.len() > 1 {
            placed_lines.extend(readers.pop().unwrap().finish(title));
        } else if !line.contains("<!-- whichrules-sync") && !line.trim().is_empty() {
            readers.last_mut().unwrap().read(line);
        }
    }
    placed_lines.extend(readers.into_iter().flat_map(|reader| reader.finish(title)));
    placed_lines
}

impl LineReader {
    fn read(&mut self, line: &str) {
        let trimmed = line.trim();
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        if let Some(fence) = &self.fence {
            if trimmed.starts_with(fence) && trimmed.trim_matches(['`', '~']).is_empty() {
                self.fence = None;
            }
        } else if trimmed.starts_with("```") && trimmed.matches("```").count() == 1 || trimmed.starts_with("~~~") {
            self.fence = Some(trimmed.chars().take_while(|c| "`~".contains(*c)).collect());
        } else if level > 0 && line[level..].starts_with(' ') {
            let heading = without_folders(line[level..].trim());
            self.enclosing_headings.retain(|(outer, _)| *outer < level);
            // A heading that is only a file name, such as `# CLAUDE.md`, is skipped.
            if !heading.trim_matches('`').ends_with(".md") || heading.contains(' ') {
                self.lines
                    .push((self.enclosing_headings.clone(), format!("# {heading}")));
                self.enclosing_headings.push((level, heading));
            }
            return;
        } else if trimmed.starts_with('@') && !trimmed.contains(' ') {
            return;
        } else if trimmed.starts_with('[') && trimmed.contains("]: ") {
            // A link or footnote definition applies to the whole document, wherever it appears.
            return self.lines.push((Vec::new(), without_folders(line)));
        }
        self.lines
            .push((self.enclosing_headings.clone(), without_folders(line)));
    }

    /// Returns the lines that were read, each with the headings above it.
    fn finish(self, title: Title) -> Vec<LineWithHeadings> {
        let to_placed = |(mut enclosing_headings, line): (Vec<(usize, String)>, String)| {
            // A heading that repeats its parent adds no information.
            enclosing_headings.dedup_by(|inner, outer| inner.1 == outer.1);
            let has_title =
                enclosing_headings.len() > 1 && enclosing_headings[0].0 == 1 && title == Title::DoesNotCount;
            let headings = enclosing_headings
                .into_iter()
                .skip(usize::from(has_title))
                .map(|(_, heading)| heading)
                .collect();
            LineWithHeadings { headings, line }
        };
        // An empty heading separates this document from the previous one.
        let start = (Vec::new(), "# ".to_owned());
        std::iter::once(start).chain(self.lines).map(to_placed).collect()
    }
}

/// Reduces each path in a line to its last component, since an editing command may rewrite paths.
fn without_folders(line: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || "()`\"<>@".contains(c);
    let last_component = |word: &str| {
        let word = word.strip_prefix("mdc:").unwrap_or(word);
        let name = word
            .rsplit('/')
            .find(|name| !name.trim_matches(ends_word).is_empty())
            .unwrap_or(word);
        name[name.find('#').unwrap_or(0)..]
            .trim_end_matches([')', '`', '"'])
            .to_owned()
    };
    line.trim_end().split_inclusive(ends_word).map(last_component).collect()
}

//! Reads Markdown line by line, without a parser or any production code.

/// A line of text, and the headings above it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placed {
    pub headings: Vec<String>,
    pub line: String,
}

/// A reader for one document, or for one of the documents joined in a generated file.
#[derive(Default)]
struct LineReader {
    /// The open headings, with their levels.
    open: Vec<(usize, String)>,
    /// The characters that opened the code block which the reader is in.
    fence: Option<String>,
    /// The lines read so far, each with its open headings. A heading counts as a line.
    lines: Vec<(Vec<(usize, String)>, String)>,
}

/// Whether a document's title is among the headings above its lines.
#[derive(Clone, Copy, PartialEq)]
pub enum Title {
    Counts,
    DoesNotCount,
}

/// Returns the non-blank lines in order, without front matter, import lines and `sync` markers.
pub fn placed(text: &str, title: Title) -> Vec<Placed> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let after_header = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let (mut found, mut readers) = (Vec::new(), vec![LineReader::default()]);
    for line in after_header.map_or(text.as_str(), |(_, body)| body).lines() {
        if line.contains("<!-- whichrules-sync document") {
            found.extend(std::mem::take(&mut readers[0]).finish(title));
        } else if line.starts_with("<!-- whichrules-sync import") {
            readers.push(LineReader::default());
        } else if line.starts_with("<!-- whichrules-sync end") && readers.len() > 1 {
            found.extend(readers.pop().unwrap().finish(title));
        } else if !line.contains("<!-- whichrules-sync") && !line.trim().is_empty() {
            readers.last_mut().unwrap().read(line);
        }
    }
    found.extend(readers.into_iter().flat_map(|reader| reader.finish(title)));
    found
}

impl LineReader {
    fn read(&mut self, line: &str) {
        let bare = line.trim();
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        if let Some(fence) = &self.fence {
            if bare.starts_with(fence) && bare.trim_matches(['`', '~']).is_empty() {
                self.fence = None;
            }
        } else if bare.starts_with("```") && bare.matches("```").count() == 1 || bare.starts_with("~~~") {
            self.fence = Some(bare.chars().take_while(|c| "`~".contains(*c)).collect());
        } else if level > 0 && line[level..].starts_with(' ') {
            let heading = without_folders(line[level..].trim());
            self.open.retain(|(outer, _)| *outer < level);
            if !heading.trim_matches('`').ends_with(".md") || heading.contains(' ') {
                self.lines.push((self.open.clone(), format!("# {heading}")));
                self.open.push((level, heading));
            }
            return;
        } else if bare.starts_with('@') && !bare.contains(' ') {
            return;
        } else if bare.starts_with('[') && bare.contains("]: ") {
            // A link or footnote definition applies to the whole document, wherever it appears.
            return self.lines.push((Vec::new(), without_folders(line)));
        }
        self.lines.push((self.open.clone(), without_folders(line)));
    }

    fn finish(self, title: Title) -> Vec<Placed> {
        let place = |(mut open, line): (Vec<(usize, String)>, String)| {
            // A heading that repeats its parent adds no information.
            open.dedup_by(|inner, outer| inner.1 == outer.1);
            let has_title = open.len() > 1 && open[0].0 == 1 && title == Title::DoesNotCount;
            let headings = open
                .into_iter()
                .skip(usize::from(has_title))
                .map(|(_, heading)| heading)
                .collect();
            Placed { headings, line }
        };
        // An empty heading separates this document from the previous one.
        let start = (Vec::new(), "# ".to_owned());
        std::iter::once(start).chain(self.lines).map(place).collect()
    }
}

/// Reduces each path in a line to its last component, since an editing command may rewrite paths.
fn without_folders(line: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || "()`\"<>@".contains(c);
    let last_name = |word: &str| {
        let word = word.strip_prefix("mdc:").unwrap_or(word);
        let name = word
            .rsplit('/')
            .find(|name| !name.trim_matches(ends_word).is_empty())
            .unwrap_or(word);
        name[name.find('#').unwrap_or(0)..]
            .trim_end_matches([')', '`', '"'])
            .to_owned()
    };
    line.trim_end().split_inclusive(ends_word).map(last_name).collect()
}

//! The table of diagnostic codes. `docs/diagnostics.md` is generated from it.

macro_rules! codes {
    ($($variant:ident $name:literal $meaning:literal $remedy:literal;)*) => {
        /// The code that identifies a kind of diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code { $($variant),* }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// Returns the explanation of the code for users.
            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }

            /// Returns the advice to users on how to fix the problem.
            pub fn remedy(self) -> &'static str {
                match self { $(Self::$variant => $remedy),* }
            }
        }
    };
}

// Each row holds the variant, the name that users see, the meaning and the remedy. Majordomus and Elowen, which some
// rows mention, are two of the supported tools.
codes! {
    InvalidFrontMatter "invalid-front-matter"
        "The header is unclosed, does not parse, lacks a required key or holds a value that the tool refuses."
        "Correct the marked line. In YAML, quote a pattern that starts with `*`, `{` or `!`.";
    UnknownKey "unknown-key"
        "A key that the tool does not know. An error where the tool then refuses the document; a warning where it ignores a key that was meant to have an effect."
        "Rename the key to the one in the message, or remove it.";
    Oversized "oversized"
        "The file is above the tool's size limit."
        "Split it, or move the detail to a file that the agent reads when it needs to.";
    RefusedPath "refused-path"
        "A symbolic link that the tool does not follow, or a tracked one that leads to a file which git does not track."
        "Replace the link with the file itself.";
    BrokenSymlink "broken-symlink"
        "A symbolic link that leads nowhere, or in a circle."
        "Point the link at an existing file, or delete it.";
    Unreadable "unreadable"
        "The file or its name is not UTF-8, it may not be read, or it is not a regular file. The tool gets nothing, or gibberish."
        "Save it as UTF-8, or correct its name or permissions.";
    OverLimit "over-limit"
        "The document is past a limit of whichrules itself, so what the tool does with it is unknown. Chains list it as `uncertain`."
        "Bring it under the limit that the message names.";
    Encoding "encoding"
        "A byte-order mark, a line end or a space after a fence that this tool is known not to read, or an encoding that it garbles."
        "Save the file as UTF-8 without a byte-order mark, with LF line ends.";
    MisplacedFrontMatter "misplaced-front-matter"
        "A header that does not open with `---` on line 1 is ordinary text, so it scopes nothing."
        "Move the header to the very top.";
    MisreadValue "misread-value"
        "The tool reads a value otherwise than it looks."
        "Write it in the form that the message gives.";
    UnsupportedGlob "unsupported-glob"
        "Pattern syntax that this tool lacks."
        "Rewrite the pattern as the message says.";
    DeadGlob "dead-glob"
        "A pattern matches no file. A warning where its literal folder is missing and not git-ignored, or git shows that its files moved; info where the rule has no pattern that matches; otherwise a hint, since a spare is fine."
        "Follow the folder to its new place, or remove the pattern.";
    NeverLoaded "never-loaded"
        "A near miss in name, extension or place, or a link that a checkout turned into a text file. A hint where it may be deliberate."
        "Rename or move the file as the message says.";
    OverBudget "over-budget"
        "The tool cuts the text here, or a budget in `whichrules.toml` is passed."
        "Shorten the documents of this chain, or scope them more narrowly.";
    BrokenLink "broken-link"
        "A Markdown link in a document leads to no file, neither from the document nor from the root."
        "Update the link.";
    BrokenImport "broken-import"
        "An `@` import leads nowhere, as its tool resolves it."
        "Correct the path, which is relative to the importing file. Put text that is no import in backticks.";
    StalePath "stale-path"
        "A code span that is plainly a file path names no file. A warning where git shows that it moved, or its folder exists and is at least two deep; otherwise a hint."
        "Update the path.";
    DriftedCopy "drifted-copy"
        "Two documents that govern some of the same files share most of their paragraphs and list items, but not all. Info."
        "Make them agree, or have one import the other. If the difference is meant, write `<!-- whichrules-ignore drift -->` above the heading.";
    LoadedTwice "loaded-twice"
        "For some file, one tool gets a whole document twice, or 200 bytes or more of one. Info."
        "Keep the text in one of the two, or turn one of the tool's sources off.";
    StaleCopy "stale-copy"
        "The source of a file that `sync` generated has changed, or is gone. Info where the generated file itself was edited."
        "Run `whichrules sync`. Make edits in the source.";
    InvalidManifest "invalid-manifest"
        "Majordomus's `.ai/manifest.yaml` or policy file is absent, does not parse, has another version, or has an unknown or missing key."
        "Correct the marked line.";
    UnsupportedSchema "unsupported-schema"
        "A Majordomus context document whose `schema` is not `context/v1`."
        "Write `schema: context/v1`.";
    DuplicateId "duplicate-id"
        "Two context documents, rules or workflow nodes have one id."
        "Give each an id of its own.";
    BrokenReference "broken-reference"
        "An id, a folder or a pathspec in a header or workflow names nothing that it may name."
        "Correct or remove the item.";
    Cycle "cycle"
        "Following `supersedes`, `depends_on` or `deps` leads back to the start."
        "Remove one step of the path in the message.";
    IllegalOverride "illegal-override"
        "A Majordomus document supersedes a final one, weakens coverage or exempts a folder that is not below it; or a project rule uses the reserved namespace."
        "Remove the override, or change the document that forbids it.";
    UnknownProvider "unknown-provider"
        "A Majordomus document names a provider that the policy does not."
        "Use `\"*\"` or a provider from the policy's `projections`.";
    MissingContract "missing-contract"
        "A folder in `.ai/` has no context document."
        "Add a `README.md` with the contract, or exempt the folder in a document above it.";
    VendorModified "vendor-modified"
        "Majordomus's vendored rules differ from their manifest."
        "Restore them with `majordomus rules vendor update --force`, and keep your own rules in `project/`.";
    InvalidWorkflow "invalid-workflow"
        "Elowen refuses this workflow file."
        "Correct the marked value.";
    InvalidConfig "invalid-config"
        "A mistake in `whichrules.toml`, whose mistaken setting is ignored. A warning for a tool's settings file that it cannot read, and for a misspelt code in a `whichrules-ignore` comment."
        "Correct the marked key or value.";
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

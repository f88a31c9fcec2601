// Odd headers and patterns, read by VS Code's own header reader and matcher. Which files it finds is not compared.
import { readFileSync } from "node:fs";
import path from "node:path";
import { PATTERNS, mark } from "./projects.mjs";

const MORE_PATTERNS =
  `*/a.ts */*/*.ts /**/*.ts **.ts src/**.ts *.{ts *.{ts,} *.{,d.}ts *.{ts,{js,tsx}} {src/**,pkg/**} src/{api,x}/* [a-b].?s
    *.t[s *.ts] [^a].ts **/**/a.ts src\\a.ts app/?id?/* é.ts É.TS * pkg/**/src/** **/.* *.ts;*.js`.split(/\s+/);
const NEIGHBOURS = [
  "description: plain",
  "description: a: b",
  'description: "Use "x" here"',
  "description: 'It's fine'",
  "description: 'It''s fine'",
  "description: It's fine",
  'description: "open',
  'description: "one\n  two"',
  "description: one\n  two",
  "description: one\ntwo",
  "description: one\n  two: three",
  "description: one\n  - two\n  [three]",
  "description: >\n  one\n\n  two: three",
  "description: |-\n    one\n  two",
  "description: [draft] notes",
  "description: {a} b",
  "description: *star &amp !bang @at `tick`",
  "description: C# and F# # note",
  "description:",
  "description:tight",
  "tags: [a, b]",
  "tags: [a, b",
  "tags:\n- a\n- b: c\n  d: e",
  "tags: - a",
  "meta:\n  a: {b: [c]}\n\td: e",
  "meta:",
  "  indented: yes",
  "# note",
  "%directive",
  "",
  "oops",
  "- item",
  "...",
];

function header(project, key) {
  const pattern = () => project.pick([...PATTERNS, ...MORE_PATTERNS]);
  const patterns = [pattern(), ...project.some(2, pattern)];
  const quoted = patterns.map((one) => JSON.stringify(one));
  const values = [
    ` "${patterns.join(", ")}"`,
    ` "${patterns.join(",")}"`,
    ` '${patterns.join(",")}' # note`,
    ` ${patterns.join(", ")}`,
    ` ${patterns.join(",")} # note`,
    ` "${patterns.join(",\n  ")}"`,
    ` ${patterns.join(",\n  ")}`,
    `\n  ${patterns.join(",")}`,
    `\n  "${patterns.join(",")}"`,
    ` >-\n  ${patterns.join(",\n  ")}`,
    ` |\n  ${patterns.join(project.pick(["", ","]) + "\n  ")}`,
    ` ${quoted.join(", ")}`,
    ` [${quoted.join(", ")}]`,
    ` [${patterns.join(", ")}]`,
    ` [\n  ${quoted.join(",\n  ")}\n]`,
    quoted.map((item) => `\n  - ${item}`).join(""),
    patterns.map((item) => `\n- ${item}`).join(""),
    `\t${quoted[0]}`,
    quoted[0],
    ` "${patterns[0]}`,
    project.pick(["", " []", ' ""', " null", " 3"]),
  ];
  const spelling = project.chance(0.9) ? key : project.pick([`"${key}"`, `${key} `, `  ${key}`, key.toUpperCase()]);
  const neighbours = () => project.some(project.pick([0, 1, 2]), () => project.pick(NEIGHBOURS));
  const lines = [...neighbours(), `${spelling}:${project.pick(values)}`, ...neighbours()];
  if (project.chance(0.05)) lines.push(`${key}: "**/*.js"`);
  return `${project.chance(0.03) ? "\n" : ""}---${project.pick(["", "", " "])}\n${lines.join("\n")}\n${project.chance(0.03) ? "" : "---\n"}`;
}

const RULES = [1, 2, 3, 4, 5, 6, 7, 8].flatMap((n) => [
  `.github/instructions/r${n}.instructions.md`,
  `.claude/rules/r${n}.md`,
]);
const isClaudeRule = (file) => file.startsWith(".claude/");

export function build(project) {
  for (const file of RULES) {
    project.write(file, project.saved(`${header(project, isClaudeRule(file) ? "paths" : "applyTo")}${mark(file)}\n`));
  }
}

export async function ask({ root, target }, chain) {
  const load = (module) => import(`${process.env.AGENTS}/@codingame/monaco-vscode-api/vscode/src/vs/${module}.js`);
  const { PromptFileParser, evaluateApplyToPattern } = await load(
    "workbench/contrib/chat/common/promptSyntax/promptFileParser",
  );
  const { match, splitGlobAware } = await load("base/common/glob");
  const { URI } = await load("base/common/uri");
  const matches = (part) =>
    ["*", "**", "**/*"].includes(part) ||
    match(/^(\/|\*\*\/)/.test(part) ? part : `**/${part}`, path.join(root, target), { ignoreCase: true });
  const attaches = (file) => {
    // VS Code's file service drops a byte-order mark.
    const text = new TextDecoder().decode(readFileSync(path.join(root, file)));
    const parsed = new PromptFileParser().parse(URI.file(path.join(root, file)), text);
    const parts = splitGlobAware(evaluateApplyToPattern(parsed.header, isClaudeRule(file)), ",");
    return parts.some((part) => part.trim() && matches(part.trim()));
  };
  return { theirs: RULES.filter(attaches).sort(), ours: chain.documents.map((entry) => entry.path).sort() };
}

/** The server's own messages, beyond LSP. */
import { NotificationType, RequestType, type Range, type TextDocumentIdentifier } from "vscode-languageclient/node";

/** A line in a document, with the reason why the document is listed. */
export interface Place {
  path: string;
  uri: string;
  /** The 1-based line number. */
  line: number;
  detail: string;
}

export interface Agent {
  id: string;
  name: string;
}

/** The result of `whichrules/summary`. */
export interface Summary {
  root: string;
  path: string;
  /** The status bar text, such as `4 rules, 1 refused`. May be empty. */
  status: string;
  isDocument: boolean;
  documents: (Place & { when: string; tools: string })[];
  /** The documents that were meant for this file and do not load, and the first problem of each invalid tree. */
  problems: (Place & { kind: string })[];
  agent: Agent | null;
  agents: (Agent & { isInUse: boolean })[];
  /** The parts of this document that an agent does not read. */
  cuts: { agent: string; range: Range }[];
}

export interface Heading {
  text: string;
  level: number;
  line: number;
  isCut: boolean;
}

export type OutlineDocument = Place & {
  when: string;
  size: string;
  isCut: boolean;
  isPersonal: boolean;
  headings: Heading[];
};
export type LeftOut = Place & { reason: string; isFault: boolean };
/** A skill, a command or a sub-agent. */
export type CatalogItem = Place & { name: string; kind: string; isListed: boolean; isFault: boolean };

export interface OutlineAgent extends Agent {
  valid: boolean;
  size: string;
  documents: OutlineDocument[];
  leftOut: LeftOut[];
  catalog: { summary: string; items: CatalogItem[] };
}

/** The result of `whichrules/outline`. */
export interface Outline {
  path: string;
  agents: OutlineAgent[];
}

/** The result of `whichrules/text`, which is the text that one agent receives. */
export interface AgentText {
  path: string;
  agent: Agent;
  size: string;
  parts: (Place & { text: string | null; isCut: boolean })[];
}

/** A page about a whole project. */
export type ReportKind = "audit" | "diff" | "drift";
export type PageKind = "explain" | "governed" | ReportKind;

export interface AboutFile {
  textDocument: TextDocumentIdentifier;
}

export const summaryRequest = new RequestType<AboutFile, Summary | null, void>("whichrules/summary");
export const outlineRequest = new RequestType<AboutFile, Outline | null, void>("whichrules/outline");
export const textRequest = new RequestType<AboutFile & { agent?: string }, AgentText | null, void>("whichrules/text");
export const pageRequest = new RequestType<AboutFile & { kind: PageKind }, string | null, void>("whichrules/page");
export const chooseAgentNotification = new NotificationType<{ agent: string | null }>("whichrules/chooseAgent");
export const uneditedNotification = new NotificationType<AboutFile>("whichrules/unedited");
export const logLevelNotification = new NotificationType<{ level: string }>("whichrules/logLevel");
export const changedNotification = new NotificationType<object>("whichrules/changed");

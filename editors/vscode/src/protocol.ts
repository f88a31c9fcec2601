/** The server's own messages, beyond LSP. */
import { NotificationType, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface Place {
  path: string;
  uri: string;
  /** Counts from 1. */
  line: number;
  detail: string;
}

export interface Summary {
  path: string;
  documents: (Place & { when: string; tools: string })[];
  /** Refused documents, and the first problem of each invalid tree. */
  problems: Place[];
}

export type PageKind = "explain" | "governed";

interface AboutFile {
  textDocument: TextDocumentIdentifier;
}

export const summaryRequest = new RequestType<AboutFile, Summary | null, void>("whichrules/summary");
export const pageRequest = new RequestType<AboutFile & { kind: PageKind }, string | null, void>("whichrules/page");
export const logLevelNotification = new NotificationType<{ level: string }>("whichrules/logLevel");
export const changedNotification = new NotificationType<object>("whichrules/changed");

/** The server's own messages, beyond LSP. */
import { NotificationType, RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";
import type { AgentText, Outline, Summary, SummaryDocument } from "./results";

/** A line in a document, with the reason why the document is listed. */
export type Place = Pick<SummaryDocument, "path" | "uri" | "line" | "detail">;

/** A page about a whole project. */
export type ReportKind = "audit" | "diff" | "drift" | "usage";
export type PageKind = "explain" | "governed" | "recorded" | ReportKind;

export interface AboutFile {
  textDocument: TextDocumentIdentifier;
}

export const summaryRequest = new RequestType<AboutFile, Summary | null, void>("whichrules/summary");
export const outlineRequest = new RequestType<AboutFile, Outline | null, void>("whichrules/outline");
export const textRequest = new RequestType<AboutFile & { agent?: string }, AgentText | null, void>("whichrules/text");
export const pageRequest = new RequestType<AboutFile & { kind: PageKind; format: "html" }, string | null, void>(
  "whichrules/page",
);
export const chooseAgentNotification = new NotificationType<{ agent: string | null }>("whichrules/chooseAgent");
export const uneditedNotification = new NotificationType<AboutFile>("whichrules/unedited");
export const logLevelNotification = new NotificationType<{ level: string }>("whichrules/logLevel");
export const changedNotification = new NotificationType<object>("whichrules/changed");

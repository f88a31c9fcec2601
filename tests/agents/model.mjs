// A mock model endpoint on loopback, which plays back a script of tool calls.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

let calls = 0;

function anthropic(call) {
  const block = call
    ? { type: "tool_use", id: `toolu_${++calls}`, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${++calls}`, type: "message", role: "assistant", model: "mock", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(call) {
  const answer = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  const response = { id: `resp_${++calls}` };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return [
    { type: "response.created", response },
    {
      type: "response.output_item.done",
      item: call ? { type: "custom_tool_call", call_id: `call_${calls}`, ...call } : answer,
    },
    { type: "response.completed", response: { ...response, usage } },
  ];
}

function chat(call) {
  const tool = call && {
    index: 0,
    id: `call_${++calls}`,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.input) },
  };
  const chunk = (choice) => ({
    id: "c",
    object: "chat.completion.chunk",
    model: "m",
    choices: [{ index: 0, ...choice }],
  });
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  return [
    chunk({ delta: call ? { role: "assistant", tool_calls: [tool] } : { role: "assistant", content: "done" } }),
    { ...chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }), usage },
  ];
}

/** Each turn takes the next call of `script`; a null, or its end, has the model finish. */
export async function startModel() {
  const model = { script: [], requests: [] };
  const server = createServer(async (request, reply) => {
    const play = { "/v1/messages": anthropic, "/v1/responses": openai, "/v1/chat/completions": chat }[
      request.url.split("?")[0]
    ];
    const body = await text(request);
    if (!play || request.method !== "POST") return reply.writeHead(404).end();
    // A request without tools is the agent's own housekeeping.
    const isTurn = JSON.parse(body).tools?.length > 0 || body.includes("spawn_agent");
    if (isTurn) model.requests.push(body);
    const events = play(isTurn && model.script.shift());
    reply.writeHead(200, { "content-type": "text/event-stream" });
    const frame = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    reply.end(events.map(frame).join("") + (play === chat ? "data: [DONE]\n\n" : ""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}

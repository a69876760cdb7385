// Works in the workspace with the official client, and goes on when a line of input says that the server has restarted.
import { once } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, alarmKey] = process.argv.slice(2);
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } } });
const client = new Client({ name: "e2e", version: "1" });
await client.connect(transport);

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(result.content[0].text);
  return JSON.parse(result.content[0].text).data;
}

const project = await call("create_project", { name: "Ring repair" });
const task = await call("create_task", { title: "Replace the optic", project_id: project.id });
await call("create_link", { item_id: task.id, target_kind: "alarm", target: alarmKey });
await call("create_event", { title: "Optic swap", start: "+1h", end: "+2h", selector: "agg-1", project_id: project.id });
console.log(transport.sessionId);

await once(process.stdin, "data");
await call("update_task", { id: task.id, version: task.version, status: "done" });
const read = async (uri) => JSON.parse((await client.readResource({ uri })).contents[0].text);
console.log(JSON.stringify({
  session: transport.sessionId,
  links: await call("list_links", { item_id: task.id }),
  tasks: await read(`netx://projects/${project.id}/tasks`),
  calendar: await read("netx://calendar/upcoming"),
}));
await transport.terminateSession();
await client.close();
process.stdin.destroy();

// Lists the tools, finds a light by its alias and dims it, with the official TypeScript SDK.
// Usage: node dim.mjs 1|2 URL TOKEN ALIAS PERCENT
const [major, url, token, alias, percent] = process.argv.slice(2);

const { Client, StreamableHTTPClientTransport } =
  major === "2"
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const client = new Client({ name: "e2e", version: "1" }, major === "2" ? { versionNegotiation: { mode: "auto" } } : {});
const transport = new StreamableHTTPClientTransport(new URL(url), {
  requestInit: { headers: { Authorization: `Bearer ${token}` } },
});
await client.connect(transport);

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(result.content[0].text);
  return JSON.parse(result.content[0].text);
}

const { tools } = await client.listTools();
const { entities } = await call("search_entities", { query: alias });
const outcome = await call("control_light", { entity_id: entities[0].entity_id, brightness_pct: Number(percent) });
console.log(JSON.stringify({ protocol: transport.protocolVersion, tools: tools.map((tool) => tool.name), outcome }));
await client.close();

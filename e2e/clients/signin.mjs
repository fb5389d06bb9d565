// Signs in by OAuth with the official TypeScript SDK, has it refresh, lists the tools and turns something on.
// It prints the address for the owner to open. Usage: node signin.mjs 1|2 URL ENTITY
import { once } from "node:events";
import { createServer } from "node:http";

const [major, url, entity] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  major === "2"
    ? await import("@modelcontextprotocol/client")
    : {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      };

const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;
const calledBack = once(listener, "request");

const kept = { issued: 0 };
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: `TypeScript SDK ${major}`, redirect_uris: [redirectUrl], grant_types: ["authorization_code", "refresh_token"] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void ((kept.tokens = tokens), kept.issued++),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  redirectToAuthorization: (address) => console.log(address.href),
};
const newClient = () => new Client({ name: "e2e", version: "1" }, major === "2" ? { versionNegotiation: { mode: "auto" } } : {});
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });

const first = newTransport();
await newClient().connect(first).catch((error) => console.error("before consent:", error.message));
const [request, response] = await calledBack;
response.end("Signed in.");
const answer = new URL(request.url, redirectUrl).searchParams;
await first.finishAuth(major === "2" ? answer : answer.get("code"));

kept.tokens = { ...kept.tokens, access_token: "hga_as-if-expired" };
const client = newClient();
await client.connect(newTransport());
const { tools } = await client.listTools();
await client.callTool({ name: "turn_on", arguments: { entity_id: entity } });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), issued: kept.issued }));
process.exit();

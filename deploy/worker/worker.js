// Forwards Hearthgate's own paths, and no others, to an origin that only this Worker can use.

const MAX_BODY = 1 << 20;

// A secret address, /mcp/..., is for the LAN, and is left out.
const OURS = /^\/(mcp\/?|healthz|authorize|token|register|oauth\/[a-z.]+|solaredge\/oauth\/callback|\.well-known\/(oauth-[a-z-]+(\/mcp)?|jwks\.json)|(token\/)?\.well-known\/openid-configuration)?$/;

// Nothing else is passed on, so a caller cannot pose as a proxy.
const PASSED = /^(accept|accept-language|access-control-request-(headers|method)|authorization|content-type|cookie|mcp-.*|origin|sec-fetch-site|user-agent)$/;

const refuse = (status, error, description) => Response.json({ error, error_description: description }, { status });

// Counts what arrives, as a length need not be declared. Gives null for a body that is too large.
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    if ((size += chunk.byteLength) > MAX_BODY) return null;
    chunks.push(chunk);
  }
  return new Blob(chunks);
}

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    if (!OURS.test(url.pathname)) return refuse(404, "not_found", "Nothing is served here. MCP is at /mcp.");
    if (!env.ORIGIN_URL || !env.ORIGIN_SECRET) return refuse(503, "unavailable", "This Worker needs ORIGIN_URL and ORIGIN_SECRET.");
    const body = Number(request.headers.get("content-length")) > MAX_BODY ? null : await readBody(request);
    if (!body) return refuse(413, "too_large", "A request may have at most 1 MiB.");

    const headers = new Headers([...request.headers].filter(([name]) => PASSED.test(name)));
    headers.set("x-origin-shared-secret", env.ORIGIN_SECRET);
    headers.set("x-forwarded-host", url.host);
    headers.set("x-forwarded-proto", "https");
    const client = request.headers.get("cf-connecting-ip");
    if (client) headers.set("x-forwarded-for", client);

    let answer;
    try {
      answer = await fetch(new URL(env.ORIGIN_URL).origin + url.pathname + url.search, {
        method: request.method,
        headers,
        body: ["GET", "HEAD"].includes(request.method) ? null : body,
        redirect: "manual", // a redirect is the browser's to follow, without the secret
      });
    } catch {
      return refuse(502, "unavailable", "Hearthgate cannot be reached.");
    }
    const response = new Response(answer.body, answer);
    response.headers.set("strict-transport-security", "max-age=31536000");
    return response;
  },
};

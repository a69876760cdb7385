// Goes from a bare URL to a tool call and a refresh with the official TypeScript client.
// It prints where to sign in, and reads the address that the browser ends at.
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';

const [url, redirectUrl, tool] = process.argv.slice(2);
const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: 'TypeScript client', redirect_uris: [redirectUrl], grant_types: ['authorization_code', 'refresh_token'] },
  clientInformation: () => kept.client, saveClientInformation: client => { kept.client = client; },
  tokens: () => kept.tokens, saveTokens: tokens => { kept.tokens = tokens; },
  codeVerifier: () => kept.verifier, saveCodeVerifier: verifier => { kept.verifier = verifier; },
  discoveryState: () => kept.discovery, saveDiscoveryState: state => { kept.discovery = state; },
  redirectToAuthorization: to => console.log(to.href),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const connect = async over => {
  const client = new Client({ name: 'e2e', version: '1' });
  await client.connect(over);
  return client;
};

const first = transport();
await connect(first).catch(error => { if (!(error instanceof UnauthorizedError)) throw error; });
for await (const line of createInterface({ input: process.stdin })) await first.finishAuth(new URL(line).searchParams);

const client = await connect(transport());
const before = await client.callTool({ name: tool, arguments: {} });
const spent = kept.tokens.refresh_token;
kept.tokens.access_token = 'expired';
const after = await client.callTool({ name: tool, arguments: {} });
console.log(JSON.stringify({ before, after, rotated: kept.tokens.refresh_token !== spent }));
await client.close();

import { asJson, objectsIn, stringsIn, tryJson } from '../../core/json.ts';
import { redactKey } from './redact.ts';

/** Foreword's own keys and tokens, which someone may paste into a chat. */
const OWN_CREDENTIAL = /fw_[0-9a-f]{64}|fwt_[\w.-]{40,}/g;
const NAMES_MCP_SERVER = /"(server_label|mcp_servers)"/;

/** A request may hold the credentials of MCP servers that the provider is to call, also in their addresses. */
function mcpCredentialsIn(request: string): string[] {
  const { tools, mcp_servers } = asJson(NAMES_MCP_SERVER.test(request) && tryJson(request));
  return [...objectsIn(tools), ...objectsIn(mcp_servers)]
    .flatMap(({ authorization, authorization_token, headers, server_url, url }) => [
      ...stringsIn([authorization, authorization_token, headers]),
      ...stringsIn([server_url, url]).flatMap(
        (address) => address.match(/(?<=[?&][^=&]{1,100}=)[^&#]+|(?<=^\w+:\/\/)[^/@]+(?=@)/g) ?? [],
      ),
    ])
    .map((secret) => JSON.stringify(secret).slice(1, -1));
}

/** Gives the function that takes credentials out of a request's JSON, and out of any text that goes with it. */
export function credentialRemover(
  settings: Readonly<Record<string, unknown>>,
  request: string,
): (text: string) => string {
  const configured = Object.keys(settings).flatMap((name) =>
    /^FOREWORD_\w+_KEY$/.test(name) ? stringsIn(settings[name]) : [],
  );
  const secrets = [...configured, ...mcpCredentialsIn(request)];
  return (text) => redactKey(text.replace(OWN_CREDENTIAL, '[redacted]'), ...secrets);
}

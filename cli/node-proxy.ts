// Preloaded into a run's Node processes, so that they use the proxy that the environment names. NODE_USE_ENV_PROXY is not enough:
// Node 20 lacks it, and until Node 26 its fetch sends plain HTTP through a tunnel, which a Squid that opens TLS refuses.
import http from "node:http";
import https from "node:https";
import type { Url } from "node:url";
import { type AgentConnectOpts, Agent as ChoosingAgent } from "agent-base";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, getGlobalDispatcher, Pool, ProxyAgent, setGlobalDispatcher } from "undici";

// Given a string, getProxyForUrl calls url.parse, for which Node prints a warning.
const proxyFor = (url: string | URL) => getProxyForUrl(new URL(url) as unknown as Url);

const dispatcher = new Agent({
  factory(origin, options) {
    const uri = proxyFor(origin);
    return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
  },
});
setGlobalDispatcher(dispatcher);

// Node installs the dispatcher of NODE_USE_ENV_PROXY after this file has run. One that the program itself chose stays.
const builtInFetch = fetch;
globalThis.fetch = (...request) => {
  if (getGlobalDispatcher().constructor.name === "EnvHttpProxyAgent") setGlobalDispatcher(dispatcher);
  return builtInFetch(...request);
};

class EnvironmentAgent extends ChoosingAgent {
  connect(request: http.ClientRequest, { secureEndpoint, host, port }: AgentConnectOpts): http.Agent {
    const proxy = proxyFor(`${secureEndpoint ? "https" : "http"}://${request.getHeader("host") ?? `${host}:${port}`}`);
    // A library that has read the environment itself addresses the proxy, and puts a whole URL where the path goes.
    if (!proxy || !request.path.startsWith("/")) return secureEndpoint ? new https.Agent() : new http.Agent();
    return secureEndpoint ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
  }
}

http.globalAgent = new EnvironmentAgent();
https.globalAgent = new EnvironmentAgent();

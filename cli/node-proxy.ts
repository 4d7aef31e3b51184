// Preloaded into a run's Node processes, so that they use the proxy that the environment names. NODE_USE_ENV_PROXY is not enough:
// Node 20 lacks it, and its fetch sends plain HTTP through a tunnel, which a Squid that opens TLS refuses.
import http from "node:http";
import https from "node:https";
import { type AgentConnectOpts, Agent as ChoosingAgent } from "agent-base";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, Pool, ProxyAgent, setGlobalDispatcher } from "undici";

setGlobalDispatcher(
  new Agent({
    factory(origin, options) {
      const uri = getProxyForUrl(String(origin));
      return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
    },
  }),
);

class EnvironmentAgent extends ChoosingAgent {
  connect(request: http.ClientRequest, { secureEndpoint, host, port }: AgentConnectOpts): http.Agent {
    const proxy = getProxyForUrl(`${secureEndpoint ? "https" : "http"}://${request.getHeader("host") ?? `${host}:${port}`}`);
    // A library that has read the environment itself addresses the proxy, and puts a whole URL where the path goes.
    if (!proxy || !request.path.startsWith("/")) return secureEndpoint ? new https.Agent() : new http.Agent();
    return secureEndpoint ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
  }
}

http.globalAgent = new EnvironmentAgent();
https.globalAgent = new EnvironmentAgent();

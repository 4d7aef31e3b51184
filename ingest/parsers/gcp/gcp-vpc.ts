import { portOf } from "../shared/endpoint";
import { isObject, type JsonObject, jsonFormat, objectOf } from "../shared/json";
import { createFlowOrienter, type FlowEnd, type OneWayFlow } from "../shared/one-way-flow";
import { BAD_COUNT, rejected, skipped } from "../shared/parse-result";
import { parseTimestamp } from "../shared/timestamp";
import { countOf, isBadCount, textOf } from "../shared/values";

/** An export may hold whole log entries or only their payloads. */
function payloadOf(entry: JsonObject): JsonObject | null {
  const payload = isObject(entry.jsonPayload) ? entry.jsonPayload : entry;
  // Firewall and NAT logs have a connection too, but no reporter and no counts.
  return isObject(payload.connection) && ("reporter" in payload || "bytes_sent" in payload) ? payload : null;
}

function flowOf(entry: JsonObject, payload: JsonObject): OneWayFlow {
  const connection = objectOf(payload.connection);
  const end = (side: "src" | "dest"): FlowEnd => ({
    address: textOf(connection[`${side}_ip`]),
    port: portOf(connection[`${side}_port`]),
    name: textOf(objectOf(payload[`${side}_google_service`]).service_name),
  });
  const reporter = textOf(payload.reporter);
  return {
    startMs: parseTimestamp(payload.start_time) ?? parseTimestamp(entry.timestamp),
    endMs: parseTimestamp(payload.end_time),
    protocol: textOf(connection.protocol),
    source: end("src"),
    destination: end("dest"),
    bytes: countOf(payload.bytes_sent ?? payload.bytes_dropped),
    rejected: payload.disposition === "DROPPED",
    local: reporter === "SRC" ? "source" : reporter === "DEST" ? "destination" : null,
    // Each flow log configuration that covers an interface writes its own record.
    observer: `${reporter?.endsWith("GATEWAY")} ${textOf(entry.logName)} ${textOf(objectOf(objectOf(entry.resource).labels).name)}`,
  };
}

export const gcpVpc = jsonFormat({
  name: "gcp-vpc",
  family: "gcp-vpc",
  layer: "network",
  recognises: (entry) => payloadOf(entry) !== null,
  createReader(options) {
    const orient = createFlowOrienter("gcp", options);
    return (entry) => {
      const payload = payloadOf(entry);
      if (payload?.disposition === "DROPPED" && !textOf(payload.drop_reason)?.includes("FIREWALL")) {
        return skipped("packets that were dropped, but not by a firewall");
      }
      if (payload) return isBadCount(payload.bytes_sent) ? BAD_COUNT : orient(flowOf(entry, payload));
      const isOtherLog = textOf(entry.logName)?.endsWith("vpc_flows") === false;
      return isOtherLog ? skipped("an entry of another Google Cloud log") : rejected("not a VPC flow record");
    };
  },
});

import { detectBeacons } from "./beacon";
import { detectBlindSpots } from "./blind-spot";
import type { Detector } from "./detector";
import { detectDnsTunnels } from "./dns-tunnel";
import { detectDormantHot } from "./dormant-hot/dormant-hot";
import { detectProxyBypass } from "./proxy-bypass";
import { detectRelays } from "./relay";
import { detectRiskyServices } from "./risky-service";
import { detectDeadDrops } from "./shared-channel/dead-drop";
import { detectSharedResources } from "./shared-channel/shared-resources";
import { detectUploads } from "./upload";
import { detectWrites } from "./write";

export const DETECTORS: readonly Detector[] = [
  detectDormantHot,
  detectWrites,
  detectSharedResources,
  detectDeadDrops,
  detectProxyBypass,
  detectRelays,
  detectRiskyServices,
  detectUploads,
  detectBeacons,
  detectDnsTunnels,
  detectBlindSpots,
];

/** Raise it when a detector changes, so that stored history is judged again. */
export const DETECTORS_VERSION = 3;

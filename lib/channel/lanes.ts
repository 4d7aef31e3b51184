import { type Access, actorOf, type StoredEvent } from "../event/event";
import type { Write } from "./channel";
import { advance, movedContent, type ResourceState } from "./follow";

const MAX_LANES = 14;
const MAX_MARKS = 200;

/** A read or a write of a shared resource, on its timeline. */
export interface Touch {
  actor: string;
  /** False where only the client's address is known. */
  isRun: boolean;
  timeMs: number;
  access: Access;
  /** The latest earlier write to this resource by someone else. */
  after: Pick<Write, "actor" | "timeMs"> | null;
}

/** The touches among a resource's next events. */
export function touchesOf(state: ResourceState, events: readonly StoredEvent[]): Touch[] {
  return events.filter(movedContent).map((event) => {
    const { timeMs, access } = event;
    return { actor: actorOf(event) ?? "", isRun: event.run !== null, timeMs, access, after: advance(state, event) };
  });
}

export interface Lane {
  actor: string;
  isRun: boolean;
  touches: Touch[];
}

/** Cuts touches, in time order, into stretches that each have few enough runs and marks to read. */
export function lanePages(touches: readonly Touch[]): Lane[][] {
  const pages: Lane[][] = [];
  let marks = 0;
  for (const touch of touches) {
    let lanes = pages.at(-1);
    const isKnown = lanes?.some(({ actor }) => actor === touch.actor);
    if (!lanes || marks === MAX_MARKS || (!isKnown && lanes.length === MAX_LANES)) {
      lanes = [];
      pages.push(lanes);
      marks = 0;
    }
    const lane = lanes.find(({ actor }) => actor === touch.actor);
    if (lane) lane.touches.push(touch);
    else lanes.push({ actor: touch.actor, isRun: touch.isRun, touches: [touch] });
    marks++;
  }
  return pages;
}

/** The touch that tells most about a lane: its first read of another's write, or else its first write after one. */
export function keyTouch({ touches }: Lane): Touch | undefined {
  return touches.find(({ access, after }) => access === "read" && after) ?? touches.find(({ after }) => after) ?? touches[0];
}

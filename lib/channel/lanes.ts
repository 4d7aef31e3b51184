import { type Access, actorOf, type StoredEvent } from "../event/event";
import type { Write } from "./channel";
import { advance, movedContent, type ResourceState } from "./follow";

const MAX_LANES = 14;
const MAX_MARKS = 200;

/** A read or a write of a shared resource, on its timeline. */
export interface Mark {
  actor: string;
  /** False where only the client's address is known. */
  isRun: boolean;
  timeMs: number;
  access: Access;
  /** The latest earlier write to this resource by someone else. */
  after: Pick<Write, "actor" | "timeMs"> | null;
}

/** The marks among a resource's next events. */
export function marksOf(state: ResourceState, events: readonly StoredEvent[]): Mark[] {
  return events.filter(movedContent).map((event) => {
    const { timeMs, access } = event;
    return { actor: actorOf(event) ?? "", isRun: event.run !== null, timeMs, access, after: advance(state, event) };
  });
}

export interface Lane {
  actor: string;
  isRun: boolean;
  marks: Mark[];
}

/** Cuts marks, in time order, into stretches that each have few enough runs and marks to read. */
export function lanePages(marks: readonly Mark[]): Lane[][] {
  const pages: Lane[][] = [];
  let onPage = 0;
  for (const mark of marks) {
    let lanes = pages.at(-1);
    const isKnown = lanes?.some(({ actor }) => actor === mark.actor);
    if (!lanes || onPage === MAX_MARKS || (!isKnown && lanes.length === MAX_LANES)) {
      lanes = [];
      pages.push(lanes);
      onPage = 0;
    }
    const lane = lanes.find(({ actor }) => actor === mark.actor);
    if (lane) lane.marks.push(mark);
    else lanes.push({ actor: mark.actor, isRun: mark.isRun, marks: [mark] });
    onPage++;
  }
  return pages;
}

/** The mark that tells most about a lane: its first read of another's write, or else its first write after one. */
export function keyMark({ marks }: Lane): Mark | undefined {
  return marks.find(({ access, after }) => access === "read" && after) ?? marks.find(({ after }) => after) ?? marks[0];
}

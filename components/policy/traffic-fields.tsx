import type { TrafficChoice } from "../../lib/policy/editing";
import { printable, shorten } from "../../lib/text/printable";
import { Field, Input, Select } from "../ui/field";

export function trafficChoiceOf(form: HTMLFormElement): TrafficChoice {
  const data = new FormData(form);
  return { from: String(data.get("from")), to: String(data.get("to")), eval: String(data.get("eval")) };
}

export function EvalField({ evals, chosen, className }: { evals: string[]; chosen: string; className?: string }) {
  return (
    <Field label="Eval" className={className}>
      <Select name="eval" defaultValue={chosen}>
        <option value="">All evals</option>
        {evals.map((name) => (
          <option key={name} value={name}>
            {shorten(printable(name), 40)}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** Chooses the traffic to suggest from or to replay. Belongs in a wrapping row of a form. */
export function TrafficFields({ evals, initial }: { evals: string[]; initial: TrafficChoice }) {
  return (
    <>
      <Field label="From (UTC)" className="max-w-48 flex-1 basis-32">
        <Input type="date" name="from" defaultValue={initial.from} />
      </Field>
      <Field label="Through" className="max-w-48 flex-1 basis-32">
        <Input type="date" name="to" defaultValue={initial.to} />
      </Field>
      <EvalField evals={evals} chosen={initial.eval} className="max-w-96 flex-1 basis-32" />
    </>
  );
}

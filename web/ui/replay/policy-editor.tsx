import { stringify } from "yaml";
import { parseYaml } from "../../host/policy-yaml.ts";
import type { Policy } from "../../host/types.ts";

type Section = "gate" | "workstream" | "nudge";
type Key = { [S in Section]: [S, keyof NonNullable<Policy[S]>] }[Section];

type Control = "number" | "switch";

/** The keys that most often change a decision. The YAML has the rest. */
const FIELDS: [...Key, Control][] = [
  ["gate", "retries", "number"],
  ["gate", "accept_baseline_failures", "switch"],
  ["gate", "allow_weakened_checks", "switch"],
  ["workstream", "max_wakes", "number"],
  ["workstream", "max_stagnant_wakes", "number"],
  ["workstream", "max_tokens", "number"],
  ["nudge", "enabled", "switch"],
  ["nudge", "cooldown_seconds", "number"],
];

export function printPolicy(policy: Policy): string {
  const text = stringify(policy);
  return text === "{}\n" ? "" : text;
}

type Sections = Partial<Record<Section, Record<string, number | boolean | undefined>>>;

function sectionsOf(text: string): Sections | undefined {
  try {
    const policy = parseYaml(text) ?? {};
    return policy.constructor === Object ? (policy as Sections) : undefined;
  } catch {
    return undefined;
  }
}

interface Props {
  recorded: Policy;
  defaults: Policy;
  text: string;
  onEdit(text: string): void;
}

export function PolicyEditor({ recorded, defaults, text, onEdit }: Props) {
  const sections = sectionsOf(text);

  function field([section, key, control]: [...Key, Control]) {
    const value = sections?.[section]?.[key];
    const was = (recorded as Sections)[section]?.[key];
    const byDefault = `default: ${(defaults as Sections)[section]?.[key] ?? "no limit"}`;
    const props = {
      disabled: !sections,
      value: String(value ?? ""),
      onInput({ currentTarget }: { currentTarget: HTMLInputElement | HTMLSelectElement }) {
        const typed = currentTarget.value;
        const next = control === "number" ? Number(typed) : typed === "true";
        const keys = { ...sections?.[section], [key]: typed === "" ? undefined : next };
        const unset = !(section in recorded) && JSON.stringify(keys) === "{}";
        onEdit(printPolicy({ ...sections, [section]: unset ? undefined : keys } as Policy));
      },
    };
    const id = `policy-${section}-${key}`;
    return (
      <div key={id} class={sections && value !== was ? "edited" : ""}>
        <label for={id}>
          <code>{`${section}.${key}`}</code>
        </label>
        {control === "number" ? (
          <input id={id} type="number" min={0} placeholder={byDefault} {...props} />
        ) : (
          <select id={id} {...props}>
            <option value="">{byDefault}</option>
            <option>true</option>
            <option>false</option>
          </select>
        )}
      </div>
    );
  }

  return (
    <details class="policy panel" open={matchMedia("(min-width: 721px)").matches}>
      <summary>
        <strong>Policy</strong> <span class="muted">Change a key to decide again</span>
      </summary>
      <div class="fields">{FIELDS.map(field)}</div>
      <details>
        <summary class="muted">Every key, as YAML</summary>
        <textarea
          aria-label="Policy as YAML"
          rows={8}
          placeholder="Type or paste an afterturn.yaml"
          spellcheck={false}
          autocapitalize="off"
          value={text}
          onInput={({ currentTarget }) => onEdit(currentTarget.value)}
        />
      </details>
    </details>
  );
}

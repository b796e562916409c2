// A coordinator of your own. Copy this folder, install Afterturn and Vite in it, and run `npm run dev`.
// The page only shows workstreams and passes on what you type. They run in the worker.
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const rows = new Map();

function addRow(id) {
  const row = document.createElement("li");
  const answer = Object.assign(document.createElement("button"), { textContent: "Answer" });
  answer.onclick = () => {
    const text = prompt("Your answer");
    if (text) worker.postMessage({ id, text });
  };
  row.append(document.createElement("span"), " ", answer);
  document.querySelector("ul").append(row);
  rows.set(id, row);
  return row;
}

worker.onmessage = ({ data: { id, title, status, reasons } }) => {
  const [label, answer] = (rows.get(id) ?? addRow(id)).children;
  label.textContent = `${title}: ${status}. ${reasons.at(-1)?.message ?? ""}`;
  answer.hidden = status !== "needs_human";
};

document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  worker.postMessage({ id: crypto.randomUUID(), text: event.target.task.value });
  event.target.reset();
};

"use strict";
// Users' text reaches the page only through textContent.
const data = JSON.parse(document.getElementById("data").textContent);
const answers = data.tasks.flat();
const taskOf = new Map(data.tasks.flatMap((task) => task.map((answer) => [answer, task])));
const storageKey = `judge-anchor-labels-${data.id}`;
const headings = { input_text: "Input", judge_context: "What else the judge saw" };
const find = (selector) => document.querySelector(selector);
// `at` is the place in `answers` of the one that a key would label.
let state = { scores: {}, labeller: "", at: 0 };
let shownTask;

function element(tag, text, className) {
  const made = document.createElement(tag);
  made.textContent = text ?? "";
  if (className) made.className = className;
  return made;
}

function say(text) {
  find("#notice").textContent = text;
  find("#notice").hidden = !text;
}

// Another tab may have labelled since, so each change starts from what is stored.
function change(edit) {
  const { at } = state;
  const stored = recalled();
  if (stored) state = { ...stored, at };
  edit();
  withStorage(() => [localStorage, sessionStorage].forEach((kept) => kept.setItem(storageKey, JSON.stringify(state))));
  show();
}

// Now and then Chromium gives a reloaded file an empty localStorage. The tab's own copy survives that.
function recalled() {
  return withStorage(() => JSON.parse(localStorage.getItem(storageKey) ?? sessionStorage.getItem(storageKey)));
}

function withStorage(action) {
  try {
    return action();
  } catch {
    say("This browser keeps nothing for the page. Save before you close or reload it.");
  }
}

function moveTo(place) {
  change(() => (state.at = Math.max(0, Math.min(answers.length, place))));
}

function label(answer, value) {
  say("");
  change(() => {
    state.scores[answer.key] = value;
    const task = taskOf.get(answer);
    const waiting = task.find((other) => !(other.key in state.scores));
    state.at = waiting ? answers.indexOf(waiting) : answers.indexOf(answer) + 1;
  });
}

function textBlock(text) {
  const block = element("p", text || "No text", text ? "text" : "text empty");
  block.dir = "auto";
  return block;
}

// Long text scrolls, so it must be reachable by keyboard.
function context(answer, name) {
  const details = element("details");
  details.open = true;
  details.append(element("summary", headings[name]), Object.assign(textBlock(answer[name]), { tabIndex: 0 }));
  return details;
}

function choices(answer, scale) {
  const bar = element("div", "", "choices");
  for (const choice of scale.choices) {
    const button = element("button", choice.text || choice.value);
    if (choice.text && choice.key) button.append(" ", element("kbd", choice.key));
    button.value = choice.value;
    button.onclick = () => label(answer, choice.value);
    bar.append(button);
  }
  if (!scale.choices.length) {
    const form = element("form");
    const range = { min: scale.lowest, max: scale.highest, step: "any", required: true };
    const field = Object.assign(element("input"), { type: "number", ariaLabel: "Score", ...range });
    form.append(field, " ", element("button", "Enter"));
    form.onsubmit = (event) => {
      event.preventDefault();
      label(answer, String(field.valueAsNumber));
    };
    bar.append(form);
  }
  if (!scale.choices[0]?.text) bar.append(element("small", scale.text));
  return bar;
}

function lay(task) {
  const scale = data.scales[task[0].rubric];
  const names = Object.keys(headings).filter((name) => task.some((answer) => answer[name]));
  const isShared = (name) => task.every((answer) => answer[name] === task[0][name]);
  find("#task h1").textContent = task[0].rubric;
  find("#description").textContent = scale.description;
  find("#shared").replaceChildren(...names.filter(isShared).map((name) => context(task[0], name)));
  find("#answers").replaceChildren(
    ...task.map((answer, place) => {
      const card = element("article");
      card.append(
        ...names.filter((name) => !isShared(name)).map((name) => context(answer, name)),
        element("h2", task.length > 1 ? `Answer ${"AB"[place]}` : "Answer"),
        textBlock(answer.output_text),
        choices(answer, scale),
      );
      return card;
    }),
  );
  window.scrollTo(0, 0);
}

function show() {
  const task = taskOf.get(answers[state.at]);
  const done = data.tasks.filter((one) => one.every((answer) => answer.key in state.scores)).length;
  const skipped = answers.slice(0, state.at).filter((answer) => !(answer.key in state.scores)).length;
  find("#count").textContent = `${done} of ${data.tasks.length} labelled${skipped ? `, ${skipped} skipped` : ""}`;
  Object.assign(find("progress"), { max: data.tasks.length || 1, value: done });
  find("#back").disabled = !state.at;
  find("#task").hidden = find("#next").disabled = !task;
  find("#end").hidden = Boolean(task);
  if (task && task !== shownTask) lay(task);
  shownTask = task;
  task?.forEach((answer, place) => {
    const card = find("#answers").children[place];
    const score = state.scores[answer.key];
    const isCurrent = answer === answers[state.at];
    card.ariaCurrent = isCurrent ? "true" : null;
    card.querySelectorAll("button[value]").forEach((button) => (button.ariaPressed = button.value === score));
    const field = card.querySelector("input");
    if (field) field.value = score ?? "";
    if (isCurrent && document.activeElement !== find("#labeller")) field?.focus({ preventScroll: true });
  });
}

// A leading apostrophe keeps a spreadsheet from running text as a formula.
function cell(text) {
  const isFormula = /^\s*[=+@-]|^[\t\r]/.test(text) && !/^-\d+(\.\d+)?$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function save() {
  change(() => {});
  const labelled = answers.filter((answer) => answer.key in state.scores);
  if (!labelled.length) return say("Nothing is labelled yet.");
  const rows = labelled.map((answer) => [answer.key, answer.rubric, state.scores[answer.key], labellerName()].map(cell));
  const text = [["output_id", "rubric", "score", "labeller"], ...rows].map((row) => `${row.join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: data.file }).click();
  say(`Saved ${labelled.length} labels as ${data.file}, among your downloads.`);
}

// Two people who give no name must not replace each other's labels.
function labellerName() {
  if (!state.unnamed) change(() => (state.unnamed = `unnamed ${Math.random().toString(36).slice(2, 8)}`));
  return state.labeller.trim() || state.unnamed;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target === find("#labeller")) {
    if (["Enter", "Escape"].includes(event.key)) event.target.blur();
    return;
  }
  const answer = answers[state.at];
  const choice = answer && data.scales[answer.rubric].choices.find((one) => one.key === event.key);
  const isTyping = event.target.matches("input") && event.target.value !== (state.scores[answer?.key] ?? "");
  const step = isTyping ? 0 : { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (choice) label(answer, choice.value);
  else if (step) moveTo(state.at + step);
  else if (event.key.toLowerCase() === "s") save();
  else return;
  event.preventDefault();
});
find("#labeller").oninput = (event) => change(() => (state.labeller = event.target.value));
find("#back").onclick = () => moveTo(state.at - 1);
find("#next").onclick = () => moveTo(state.at + 1);
find("#save").onclick = save;
find("#clear").onclick = () => {
  if (!confirm("Clear every label on this page? Files that you saved stay as they are.")) return;
  change(() => (state = { scores: {}, labeller: "", at: 0 }));
  find("#labeller").value = "";
};

state = recalled() ?? state;
find("#labeller").value = state.labeller;
show();

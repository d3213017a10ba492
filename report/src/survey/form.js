"use strict";
const form = document.querySelector("form");
const output = form.querySelector("output");
const copy = form.querySelector("textarea");
const questions = [...form.querySelectorAll("fieldset")];

// A score is text, which is empty where there is none.
const score = (question) => question.querySelector(":checked")?.value ?? "";
const choices = (question) => [...question.querySelectorAll("input")];
const storageKey = (question) => `${form.dataset.storage}:${questions.indexOf(question)}`;

let hasStorage = true;
let hasChangedSinceDownload = false;
// The last digit that was typed in the focused question, so that 1 and then 0 make 10.
let lastDigit = "";
// Scores are whole, so the 5 of 7.5 is ignored.
let isAfterPoint = false;

// A browser may forbid storage, or have no room in it. The form then works without, and says so.
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    hasStorage = false;
  }
}

function sheet() {
  const rows = questions.map((question) => question.dataset.row + score(question));
  return [form.dataset.header, ...rows, ""].join("\n");
}

function showProgress(news = "") {
  const count = `${questions.filter(score).length} of ${questions.length} answered.`;
  const warning = "This browser can't keep your scores, so save them before you leave the page.";
  output.value = [count, news || (hasStorage ? "" : warning)].join(" ").trim();
  copy.value = sheet();
}

function showScore(question, value) {
  choices(question).forEach((choice) => (choice.checked = choice.value === value));
  if (score(question)) question.classList.remove("skipped");
}

function setScore(question, value) {
  showScore(question, value);
  const key = storageKey(question);
  withStorage((storage) => (value ? storage.setItem(key, value) : storage.removeItem(key)));
  hasChangedSinceDownload = true;
  showProgress();
}

// Sets a score and brings its question into view, so that no score changes unseen.
function answer(question, value) {
  lastDigit = "";
  setScore(question, value);
  (question.querySelector(":checked") ?? choices(question)[0]).focus({ preventScroll: true });
  question.scrollIntoView({ block: "nearest" });
}

function restore() {
  // After a failed write, the page has scores that storage lacks.
  if (!hasStorage) return;
  withStorage((storage) => {
    questions.forEach((question) => showScore(question, storage.getItem(storageKey(question))));
  });
  showProgress();
}

// The pixels that a key scrolls by. On a radio button, these keys would choose a score instead.
function scrollDistance({ key, shiftKey }) {
  const [line, page] = [40, 0.8 * innerHeight];
  return { ArrowUp: -line, ArrowDown: line, " ": shiftKey ? -page : page }[key];
}

function onKey(question, event) {
  const { key } = event;
  const distance = scrollDistance(event);
  const isDecimal = isAfterPoint && /^\d$/.test(key);
  isAfterPoint = lastDigit !== "" && (key === "." || key === ",");
  if (distance) {
    scrollBy(0, distance);
  } else if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (isDecimal) {
    lastDigit = "";
  } else if (/^\d$/.test(key)) {
    const isChoice = (value) => choices(question).some((choice) => choice.value === value);
    answer(question, isChoice(lastDigit + key) ? lastDigit + key : key);
    lastDigit = key;
  } else if (key === "Backspace" || key === "Delete") {
    answer(question, "");
  } else {
    return;
  }
  event.preventDefault();
}

// A page never learns whether its download arrived, so the message claims no more than the request.
function download() {
  const link = document.createElement("a");
  // Without the byte order mark, Excel doesn't take a file for UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", sheet()], { type: "text/csv" }));
  link.download = form.dataset.file;
  link.click();
  hasChangedSinceDownload = false;
  showProgress(`Check that ${form.dataset.file} is among your downloads.`);

  const skipped = questions.filter((question) => !score(question));
  skipped.forEach((question) => question.classList.add("skipped"));
  skipped[0]?.scrollIntoView({ block: "center" });
}

function clearAll() {
  if (confirm("Clear all your scores from this page and from this browser?")) {
    questions.forEach((question) => setScore(question, ""));
  }
}

for (const question of questions) {
  question.addEventListener("change", () => answer(question, score(question)));
  question.addEventListener("keydown", (event) => onKey(question, event));
  // Some browsers choose a radio button when the space bar comes up again.
  question.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  question.addEventListener("focusin", () => (lastDigit = ""));
  question.querySelector("button").addEventListener("click", () => answer(question, ""));
}
form.querySelector("#save").addEventListener("click", download);
form.querySelector("#clear-all").addEventListener("click", clearAll);
form.addEventListener("submit", (event) => event.preventDefault());

// Storage may end with the window, as in private browsing, so it doesn't replace the download.
addEventListener("beforeunload", (event) => {
  const isAtRisk = hasChangedSinceDownload || !hasStorage;
  if (isAtRisk && questions.some(score)) event.preventDefault();
});
addEventListener("pageshow", restore);
// The same form may be open in another tab.
addEventListener("storage", restore);

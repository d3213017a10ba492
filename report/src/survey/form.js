"use strict";
const form = document.querySelector("form");
const output = form.querySelector("output");
const questions = [...form.querySelectorAll("fieldset")];
const score = (question) => question.querySelector(":checked")?.value ?? "";
const progress = () => `${questions.filter(score).length} of ${questions.length} answered`;
let isSaved = true;

form.addEventListener("change", (event) => {
  isSaved = false;
  event.target.closest("fieldset").classList.remove("skipped");
  output.value = progress();
});

form.querySelector("button").addEventListener("click", () => {
  const rows = questions.map((question) => question.dataset.row + score(question));
  const text = [form.dataset.header, ...rows, ""].join("\n");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = form.dataset.file;
  link.click();
  isSaved = true;
  output.value = `${progress()}. Saved as ${form.dataset.file}`;

  const skipped = questions.filter((question) => !score(question));
  skipped.forEach((question) => question.classList.add("skipped"));
  skipped[0]?.scrollIntoView({ block: "center" });
});

form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => isSaved || event.preventDefault());
// After a reload, a browser may have put the earlier answers back.
addEventListener("pageshow", () => (output.value = progress()));

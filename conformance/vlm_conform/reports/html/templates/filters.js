"use strict";
// Filters, kept in the address so that any view can be linked to.
const root = document.documentElement;
const form = document.getElementById("filters");
const fields = [...form.querySelectorAll("input, select")];
const rows = [...document.querySelectorAll("#cases [data-level]")];
const groups = [...document.querySelectorAll("[data-group]")];
const searchTexts = new Map();
root.classList.add("js");

function addressed() {
  return new URLSearchParams(location.hash.slice(1));
}

function chosenFilters() {
  const value = (field) => (field.type === "checkbox" ? (field.checked ? "1" : "") : field.value);
  return fields.map((field) => [field.name, value(field)]).filter(([, chosen]) => chosen);
}

function setFilters(wanted) {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = wanted.has(field.name);
    else field.value = wanted.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  applyFilters();
}

function matches(row, name, value) {
  if (name === "q") {
    if (!searchTexts.has(row)) searchTexts.set(row, searchText(row).toLowerCase());
    return value.toLowerCase().split(/\s+/).every((word) => searchTexts.get(row).includes(word));
  }
  if (name === "verdict") return row.dataset.verdict.split(",").includes(value);
  return form.elements[name].type === "checkbox" ? name in row.dataset : row.dataset[name] === value;
}

function applyFilters() {
  const chosen = chosenFilters();
  for (const row of rows) row.hidden = !chosen.every(([name, value]) => matches(row, name, value));
  for (const group of groups) {
    group.hidden = !group.querySelector("[data-level]:not([hidden])");
    if (group.matches("details") && chosen.length) group.open = true;
  }
  const shown = rows.filter((row) => !row.hidden).length;
  const all = `${rows.length} ${rows.length === 1 ? "case" : "cases"}`;
  document.getElementById("shown").textContent = chosen.length ? `${shown} of ${all}` : all;
  document.getElementById("nothing").hidden = shown > 0 || !chosen.length;
  document.getElementById("clear").hidden = !chosen.length;
}

function rememberFilters() {
  try {
    history.replaceState(null, "", `#${new URLSearchParams(chosenFilters())}`);
  } catch {
    // A sandboxed frame may not change its address; the filters work all the same.
  }
}

// Filters give way to a link whose target they hide.
function reveal(target) {
  if (target.closest("[hidden]")) setFilters(new URLSearchParams());
}

// Each page shows its own kind of target, and says whether the address named one.
function followAddress(event) {
  const wanted = addressed();
  if (showTarget(wanted, event) || wanted.has("cases")) return;
  setFilters(wanted);
  if (chosenFilters().length) document.getElementById("cases").scrollIntoView();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  applyFilters();
  rememberFilters();
});
document.getElementById("clear").addEventListener("click", () => {
  setFilters(new URLSearchParams());
  rememberFilters();
  form.elements.q.focus();
});
document.getElementById("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === form.elements.q) return;
  event.preventDefault();
  form.elements.q.focus();
});
addEventListener("hashchange", followAddress);
addEventListener("DOMContentLoaded", () => {
  applyFilters();
  followAddress();
});

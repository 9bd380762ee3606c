function searchText(row) {
  return row.textContent + (row.closest(".cause")?.querySelector("header").textContent ?? "");
}

function showTarget(wanted) {
  const kind = ["case", "cause"].find((name) => wanted.has(name));
  const target = kind && document.getElementById(`${kind}=${wanted.get(kind)}`);
  if (!target) return false;
  reveal(target);
  const opened = kind === "case" ? target : target.querySelector(".case:not([hidden])");
  for (let fold = opened; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
  opened.querySelector("summary").focus({ preventScroll: true });
  return true;
}

const dialog = document.querySelector("dialog");
const table = document.getElementById("matrix");

function searchText(row) {
  const evidence = [...row.querySelectorAll("template")].map((cell) => cell.content.textContent);
  return [row.textContent, row.dataset.former, ...evidence].join(" ");
}

function showEvidence(row, column) {
  const cell = column > 0 && row.cells[column]?.querySelector("template");
  if (!cell) return;
  const name = table.tHead.rows[0].cells[column].title;
  document.getElementById("subject").textContent = `${row.id.slice("case=".length)} on ${name}`;
  const parts = [row.cells[0].querySelector("template"), cell];
  dialog.querySelector(".evidence").replaceChildren(...parts.map((part) => part.content.cloneNode(true)));
  // Closing the dialog gives the focus back to whatever had it.
  row.cells[column].querySelector("a").focus({ preventScroll: true });
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function showTarget(wanted, event) {
  const id = wanted.get("case");
  const row =
    document.getElementById(`case=${id}`) ??
    rows.find((candidate) => candidate.dataset.former?.split(" ").includes(id));
  if (!wanted.has("run")) dialog.close();
  if (!row) return false;
  reveal(row);
  table.querySelector(".chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  row.scrollIntoView({ block: event ? "nearest" : "center" });
  showEvidence(row, Number(wanted.get("run")));
  return true;
}

// Column heads can stick to the window only while the table needs no scrolling of its own.
function fitTables() {
  for (const box of document.querySelectorAll(".wide")) {
    box.classList.toggle("fits", box.firstElementChild.offsetWidth <= box.clientWidth + 1);
  }
  const sticks = getComputedStyle(form).position === "sticky";
  root.style.setProperty("--filters-height", `${sticks ? form.offsetHeight : 0}px`);
}

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
table.addEventListener("keydown", (event) => {
  const cell = event.target.closest("td, th");
  if (!ARROWS[event.key] || event.altKey || event.metaKey || !cell) return;
  const [down, right] = ARROWS[event.key];
  const shown = rows.filter((row) => !row.hidden);
  let [row, column] = [shown.indexOf(cell.parentElement), cell.cellIndex];
  let next;
  do next = shown[(row += down)]?.cells[(column += right)];
  while (next && !next.querySelector("a"));
  next?.querySelector("a").focus();
  event.preventDefault();
});
document.getElementById("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("click", (event) => {
  const box = dialog.getBoundingClientRect();
  const inside =
    box.left <= event.x && event.x <= box.right && box.top <= event.y && event.y <= box.bottom;
  if (event.target === dialog && !inside) dialog.close();
});
dialog.addEventListener("close", () => {
  if (!dialog.open && addressed().has("run")) rememberFilters();
});
new ResizeObserver(() => requestAnimationFrame(fitTables)).observe(form);

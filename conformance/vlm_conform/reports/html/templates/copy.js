async function copy(block) {
  try {
    await navigator.clipboard.writeText(block.textContent);
    return true;
  } catch {
    // There is no clipboard API over plain HTTP, where CI servers often show reports.
    block.closest("details").open = true;
    getSelection().selectAllChildren(block);
    return document.execCommand("copy");
  }
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("button.copy");
  if (!button) return;
  button.dataset.label ??= button.textContent;
  const copied = await copy(button.parentElement.querySelector("pre"));
  button.textContent = copied ? "✓ Copied" : "Selected: copy it now";
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});

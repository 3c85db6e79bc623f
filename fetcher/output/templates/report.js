"use strict";
// Every row is already in the page, so it reads without this. This only hides and orders them.
const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const [search, sort, theme] = ["search", "sort", "theme"].map(byId);
const groups = [...document.querySelectorAll(".group")].map((section) => ({
  section,
  list: section.querySelector(".rows"),
  rows: [...section.querySelectorAll(".row")].map((node) => ({
    node,
    tags: node.dataset.tags.split(" "),
  })),
}));
const number = new Intl.NumberFormat("en").format;

function filter() {
  const view = document.querySelector("[name=view]:checked")?.value;
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let [shown, total] = [0, 0];
  for (const { section, rows } of groups) {
    const before = shown;
    for (const row of rows) {
      const has = (word) => (row.text ??= row.node.textContent.toLowerCase()).includes(word);
      const matches = row.tags.includes(view) && words.every(has);
      row.node.hidden = !matches;
      shown += matches;
    }
    section.hidden = shown === before;
    total += rows.length;
  }
  byId("shown").value = `${number(shown)} of ${number(total)} shown`;
  byId("no-match").hidden = shown > 0 || total === 0;
}

function order() {
  const { compare } = new Intl.Collator("en", { numeric: true });
  for (const { list, rows } of groups) {
    const keyed = rows.map(({ node }) => [node.dataset[sort.value] ?? "", node]);
    list.replaceChildren();
    for (const [, node] of keyed.sort(([a], [b]) => compare(a, b))) list.append(node);
  }
}

function showAll() {
  document.querySelector("[name=view][value=all]").checked = true;
  search.value = "";
  filter();
}

function reveal(hash) {
  const row = byId(hash.slice(1));
  if (!row?.matches(".row")) return;
  if (row.hidden) showAll();
  row.open = true;
  row.scrollIntoView();
  row.querySelector("summary").focus();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
function setDark(isDark) {
  root.dataset.theme = isDark ? "dark" : "light";
  theme.ariaPressed = isDark;
}

search.addEventListener("input", filter);
sort.addEventListener("change", order);
byId("views")?.addEventListener("change", filter);
byId("show-all").addEventListener("click", showAll);
byId("timeline")?.addEventListener("click", (event) => {
  if (!event.target.hash) return;
  // The browser's own jump would take the focus off the row.
  event.preventDefault();
  reveal(event.target.hash);
});
theme.addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
});

root.classList.add("has-script");
setDark(prefersDark.matches);
filter();
reveal(location.hash);
